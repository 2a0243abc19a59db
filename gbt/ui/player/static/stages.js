// A plot whose horizontal axis is the stage. Pointing at it previews a stage; a click goes there.

import { clamp, roundTicks } from "./numbers.js";
import { Plot } from "./plot.js";

export class StagePlot extends Plot {
  last = 1;

  constructor(name, player) {
    super(name, () => player.redraw());
    this.player = player;
    const stageAt = (event) =>
      clamp(Math.round(this.stageAt(this.positionOf(event)[0])), 0, player.lastStage);
    Object.assign(this.canvas, {
      onpointermove: (event) =>
        event.buttons ? player.goTo(stageAt(event)) : player.glance({ stage: stageAt(event) }),
      onpointerdown: (event) => player.goTo(stageAt(event)),
      onpointerleave: () => player.glance(null),
    });
    this.element.classList.add("stages");
  }

  across(stage) {
    return stage / this.last;
  }

  stageAt(across) {
    return across * this.last;
  }

  get stageScale() {
    return { title: "stage", ticks: roundTicks(0, this.last, clamp(this.width / 90, 2, 8), 1) };
  }

  // One value for each stage from 0, at the heights that up(value) gives.
  curve(values, up, ...style) {
    this.line(values.length, (stage) => [this.across(stage), up(values[stage])], ...style);
  }

  // The curves stay the same from stage to stage, so they are drawn once and then copied.
  keepBackdrop() {
    this.backdrop = this.context.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }

  // Each mark is [height, colour].
  drawCursor(marks) {
    const { stage, chosenStage, colours } = this.player;
    this.begin().putImageData(this.backdrop, 0, 0);
    const upright = (at, ...style) =>
      this.segment([this.across(at), 0], [this.across(at), 1], ...style);
    if (stage !== chosenStage) upright(chosenStage, colours.faint, 1);
    upright(stage, colours.ink, 1);
    for (const [up, fill] of marks)
      this.circle(this.across(stage), up, 4, { fill, stroke: colours.paper });
  }
}
