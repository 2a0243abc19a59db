// A regression surface in three dimensions, painted from the back to the front.

import { css, mix } from "./colours.js";
import { changed } from "./dom.js";
import { dotColours } from "./dots.js";
import { clamp, short } from "./numbers.js";
import { valueAt, valueLabel } from "./axis.js";
import { GridSums } from "./sums.js";
import { inWindow } from "./view.js";

const CELLS = 44;
const MOST_DOTS = 1000;
const HEIGHT = 0.3;

export class Relief {
  turn = 0.55;
  tilt = 0.5;

  constructor(player, plot) {
    Object.assign(this, { player, plot });
  }

  rotate(across, up) {
    this.turn += 4 * across;
    this.tilt = clamp(this.tilt - 2.5 * up, 0.05, 1.45);
    this.player.redraw();
  }

  // A place in the window and a height from −1 to 1, as a position in the plot and a distance.
  project(x, y, z) {
    const [cos, sin] = [Math.cos(this.turn), Math.sin(this.turn)];
    const across = (x - 0.5) * cos - (y - 0.5) * sin;
    const away = (x - 0.5) * sin + (y - 0.5) * cos;
    const up = away * Math.sin(this.tilt) + HEIGHT * z * Math.cos(this.tilt);
    return [0.5 + 0.62 * across, 0.52 + 0.7 * up, away];
  }

  level(value) {
    const { middle, reach } = this.player.run.scale;
    return clamp((value - middle) / reach, -1.6, 1.6);
  }

  place(dot) {
    const { run, view } = this.player;
    const [across, up] = inWindow(view.zoom, run.dots.x[dot], run.dots.y[dot]);
    if (Math.min(across, up) < 0 || Math.max(across, up) > 1) return [NaN, NaN, NaN];
    return this.project(across, up, this.level(run.dots.target[dot]));
  }

  draw(shown) {
    const { plot } = this;
    const { run, view, stage, colours } = this.player;
    if (changed(this, run, view.zoom))
      this.grid = new GridSums(run.model, view.zoom, CELLS + 1, CELLS + 1);
    const grid = this.grid.moveTo(stage);
    const level = (column, row) => this.level(grid.predictions[grid.cellAt(column, row)]);
    const neutral = mix(colours.paperRgb, colours.inkRgb, 0.1);
    const pieces = [];
    for (let row = 0; row < CELLS; row++) {
      for (let column = 0; column < CELLS; column++) {
        const around = [
          [column, row],
          [column + 1, row],
          [column + 1, row + 1],
          [column, row + 1],
        ];
        const levels = around.map((corner) => level(...corner));
        const corners = around.map(([x, y], i) => this.project(x / CELLS, y / CELLS, levels[i]));
        const mean = (levels[0] + levels[1] + levels[2] + levels[3]) / 4;
        const slope = Math.abs(levels[1] - levels[0]) + 0.5 * Math.abs(levels[3] - levels[0]);
        const colour = mix(neutral, colours.rgb[+(mean > 0)], 0.9 * Math.min(Math.abs(mean), 1));
        const shaded = css(mix(colour, [0, 0, 0], Math.min(0.9 * slope, 0.3)));
        pieces.push([(corners[0][2] + corners[2][2]) / 2, () => this.#tile(corners, shaded)]);
      }
    }
    const colourOf = dotColours(run, colours);
    for (const dot of shown.slice(0, MOST_DOTS)) {
      const [x, y, away] = this.place(dot);
      const style = { fill: css(mix(colourOf(dot), colours.inkRgb, 0.35)) };
      if (!Number.isNaN(away)) pieces.push([away - 1 / CELLS, () => plot.circle(x, y, 2, style)]);
    }
    this.#frame();
    for (const [, paint] of pieces.sort((a, b) => b[0] - a[0])) paint();
  }

  #tile(corners, colour) {
    const { context } = this.plot;
    const pixels = corners.map(([x, y]) => this.plot.pixel(x, y));
    const [midX, midY] = [0, 1].map((side) => (pixels[0][side] + pixels[2][side]) / 2);
    context.beginPath();
    // Half a pixel of overlap hides the seams.
    for (const [x, y] of pixels)
      context.lineTo(x + 0.5 * Math.sign(x - midX), y + 0.5 * Math.sign(y - midY));
    context.fillStyle = colour;
    context.fill();
  }

  // The floor, an upright at its leftmost corner, and labels along the two near sides.
  #frame() {
    const { plot } = this;
    const { run, view, colours } = this.player;
    const floor = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ];
    plot.line(5, (i) => this.project(...floor[i % 4], -1).slice(0, 2), colours.faint, 1);
    const [post] = floor.toSorted((a, b) => this.project(...a, 0)[0] - this.project(...b, 0)[0]);
    plot.segment(...[-1, 1].map((z) => this.project(...post, z).slice(0, 2)), colours.faint, 1);
    const font = `13px ${getComputedStyle(plot.canvas).fontFamily}`;
    Object.assign(plot.context, { font, fillStyle: colours.ink, textAlign: "center" });
    const write = (text, place, down = 4) => {
      const [x, y] = plot.pixel(...this.project(...place));
      plot.context.fillText(text, clamp(x, 24, plot.width - 24), y + down, 110);
    };
    write(short(run.scale.middle + run.scale.reach, 2), [...post, 1], -6);
    write(run.targetName, [...post, 1], -22);
    run.axes.forEach((axis, side) => {
      const at = (along, out) => (side ? [out, along, -1] : [along, out, -1]);
      const outwards = this.project(...at(0.5, 0))[2] < 0 ? -1 : 1;
      const start = side ? view.zoom.y : view.zoom.x;
      write(axis.name, at(0.5, 0.5 + 0.66 * outwards));
      for (const along of [0.1, 0.9]) {
        const label = valueLabel(axis, valueAt(axis, start + along * view.zoom.span));
        write(label, at(along, 0.5 + 0.6 * outwards));
      }
    });
  }
}
