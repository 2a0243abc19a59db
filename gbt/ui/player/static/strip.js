// Every tree as a thumbnail, in a strip that scrolls. Only those in sight are painted.

import { changed, element, setText } from "./dom.js";
import { emphasised, leafReach, paintLeaves, staircase } from "./leaves.js";
import { clamp, whole } from "./numbers.js";
import { Plot } from "./plot.js";

const GAP = 8;
const LABEL = 16;

export class Strip {
  // rule() says how the trees are combined, if they are not a booster's.
  constructor(player, rule) {
    this.player = player;
    this.rule = rule;
    this.plot = new Plot("Thumbnails of all the trees", () => player.redraw());
    this.track = element("div.track", {}, this.plot.area);
    const title = "Point at a tree to preview its stage, and click to go there.";
    this.scroller = element(
      "div.scroller",
      { tabIndex: 0, role: "group", ariaLabel: "All trees", title },
      this.track,
    );
    this.caption = element("p.caption");
    const tools = element("div.tools", {}, element("h2", {}, "All trees"), this.caption);
    this.element = element("section.strip", {}, tools, this.scroller);
    this.scroller.onscroll = () => player.run.model && this.draw();
    Object.assign(this.plot.canvas, {
      onpointermove: (event) => event.pointerType === "touch" || player.glance(this.#under(event)),
      onpointerleave: () => player.glance(null),
      onclick: (event) => {
        const tree = this.#under(event);
        if (tree) player.goTo(tree.stage, tree.k);
      },
    });
  }

  get #pitch() {
    return this.plot.height - LABEL - 4 + GAP;
  }

  get #trees() {
    return this.player.lastStage * this.player.run.model.outputs;
  }

  #under(event) {
    const [trees, { outputs }] = [this.#trees, this.player.run.model];
    const tree = Math.floor(
      (this.scroller.scrollLeft + this.plot.positionOf(event)[0] * this.plot.width) / this.#pitch,
    );
    return tree >= 0 && tree < trees
      ? { stage: Math.floor(tree / outputs) + 1, k: tree % outputs }
      : null;
  }

  draw() {
    const { player, plot, scroller } = this;
    const { run, chosenStage, view } = player;
    const { model } = run;
    if (!plot.width || !plot.height) return;
    const [pitch, trees] = [this.#pitch, this.#trees];
    if (changed(this.track, trees, pitch))
      this.track.style.width = `${trees * pitch}px`;
    // One tree of a forest has a thumbnail for each class.
    const each = model.isAverage ? 1 : model.outputs;
    const count = `${whole(player.stage * each)} of ${whole(player.lastStage * each)}`;
    const added = model.rate === 1 ? "They are added up" : `Each is multiplied by ${model.rate} and added`;
    const rule = this.rule?.() ?? `${model.isMean ? "They are grown apart, and averaged" : added}: ${count} so far.`;
    setText(this.caption, rule);
    const chosen = model.treeAt(chosenStage, Math.min(view.tree_of, model.outputs - 1));
    let offset = scroller.scrollLeft;
    if (changed(scroller, chosen, trees, plot.size)) {
      const [least, most] = [(chosen + 1) * pitch - plot.width, chosen * pitch];
      const isFar = offset < least - 3 * pitch || offset > most + 3 * pitch;
      // A click on a thumbnail must not move the strip from under the pointer.
      scroller.scrollLeft = isFar ? (least + most) / 2 : clamp(offset, least, most);
      offset = scroller.scrollLeft;
    }
    if (!changed(this, run, trees, offset, chosen, player.tree, plot.size)) return;
    const context = plot.begin();
    this.font ??= `12px ${getComputedStyle(plot.canvas).fontFamily}`;
    const end = Math.min(Math.ceil((offset + plot.width) / pitch), trees);
    for (let tree = Math.floor(offset / pitch); tree < end; tree++) {
      context.save();
      context.translate(Math.round(tree * pitch - offset) + 2, 2);
      this.#thumbnail(tree, pitch - GAP, tree === chosen);
      context.restore();
    }
  }

  #thumbnail(tree, side, isChosen) {
    const { player, plot } = this;
    const { context } = plot;
    const { run, colours } = player;
    const { model } = run;
    if (run.isCurve) {
      const reach = 2.2 * Math.sqrt(leafReach(run));
      context.beginPath();
      for (const [x, value] of staircase(model, tree)) {
        context.lineTo(x * side, side * clamp(0.5 - emphasised(value) / reach, 0, 1));
      }
      plot.stroke(colours.lineOf(run.loss), 1.75);
    } else {
      paintLeaves(context, player, tree, (box) => {
        const [left, right, bottom, top] = box.map((place) => side * clamp(place, 0, 1));
        return [left, side - top, right - left, top - bottom];
      });
    }
    const isMarked = isChosen || tree === player.tree;
    context.beginPath();
    context.rect(0, 0, side, side);
    plot.stroke(isMarked ? colours.ink : colours.faint, isChosen ? 2.5 : 1);
    const stage = whole(Math.floor(tree / model.outputs) + 1);
    const label = run.isMulticlass
      ? `${stage} · ${run.classes[tree % model.outputs].name.replace(/^(.{4}).{2,}/su, "$1…")}`
      : stage;
    Object.assign(context, {
      font: this.font,
      fillStyle: colours.ink,
      textAlign: "center",
      globalAlpha: isMarked ? 1 : 0.7,
    });
    context.fillText(label, side / 2, side + LABEL - 2, side + GAP - 2);
  }
}
