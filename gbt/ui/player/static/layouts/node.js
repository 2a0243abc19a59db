// @ts-check
// The tree so far over its residuals, with the node in hand in the light and its cut across it.

import { scaleOf } from "../axis.js";
import { changed, element } from "../dom.js";
import { blankImage, stamp, usualRadius } from "../dots.js";
import { emphasised, leafReach } from "../leaves.js";
import { key } from "../legend.js";
import { roundTicks } from "../numbers.js";
import { Plot } from "../plot.js";
import { fromWindow } from "../view.js";

// A curve's residuals are drawn upwards, with this much room beyond the largest.
const HEADROOM = 1.1;

export class NodePicture {
  #image = new ImageData(1, 1);

  /** @param {import("./inside.js").default} inside */
  constructor(inside) {
    this.inside = inside;
    this.plot = new Plot("The node in hand, over the residuals", () => inside.player.redraw());
    this.plot.element.classList.add("residuals");
    this.plot.canvas.onclick = (/** @type {PointerEvent} */ event) => this.#pick(event);
    this.plot.canvas.title = "Click a part of the tree to see what becomes of it.";
    this.legend = element("div.legend");
  }

  // With one column, only the width is zoomed.
  get #window() {
    const { zoom } = this.inside.player.view;
    return this.inside.answer.search.columns.length > 1 ? zoom : { ...zoom, y: 0 };
  }

  /** @param {PointerEvent} event */
  #pick(event) {
    const { inside } = this;
    if (!inside.answer) return;
    const [x, y] = fromWindow(this.#window, ...this.plot.positionOf(event));
    const holds = (/** @type {any} */ { box }) =>
      box[0] <= x && x <= box[1] && box[2] <= y && y <= box[3];
    // The first node there whose turn is still to come, or else its leaf.
    const next = inside.nodes.findIndex((node, step) => step > inside.answer.step && holds(node));
    inside.goTo(next >= 0 ? next : inside.nodes.findLastIndex(holds));
  }

  draw() {
    const { plot, inside } = this;
    const { answer, inHand } = inside;
    const { colours, view } = inside.player;
    if (!plot.width || !plot.height) return;
    const isNew = changed(plot, answer, view.zoom, plot.size, colours);
    if (!changed(this, inHand) && !isNew) return;
    const context = plot.begin();
    if (isNew) {
      this.#label();
      this.#paint();
    }
    context.putImageData(this.#image, 0, 0);
    this.#drawTree();
  }

  #label() {
    const { plot } = this;
    const { run, k, dots, rules, search } = this.inside.answer;
    const { colours } = this.inside.player;
    const { x, y, span } = this.#window;
    const reach = HEADROOM * dots.reach;
    plot.label(
      scaleOf(run.axes[0], x, span, plot.width),
      run.isCurve
        ? { title: "residual", ticks: roundTicks(-reach, reach, 4) }
        : scaleOf(run.axes[1], y, search.columns.length > 1 ? span : 1, plot.height),
    );
    if (!changed(this.legend, run, k, rules.isSampled, rules.leastGain)) return;
    const [down, up] = colours.pair(run, k).map((/** @type {number} */ paint) => colours.solid(paint));
    this.legend.replaceChildren(
      key("dot", down, "residual below 0"),
      key("dot", up, "above 0"),
      ...(rules.isSampled ? [key("ring", colours.faint, "not drawn")] : []),
      key("line", colours.test, "winning cut"),
      ...(rules.leastGain ? [key("dotted", colours.ink, "least gain")] : []),
    );
  }

  #paint() {
    const { plot, inside } = this;
    const { run, k, dots, search } = inside.answer;
    const { colours } = inside.player;
    const image = (this.#image = blankImage(plot, colours));
    const { width, height } = image;
    const { x, y, span } = this.#window;
    const isFlat = search.columns.length === 1;
    const pair = colours.pair(run, k);
    if (inside.node.value !== null) this.#fillLeaves(image, pair);
    const density = width / plot.width;
    const usual = density * usualRadius(plot, 0.7 * dots.levels.length * span ** (isFlat ? 1 : 2));
    const [down, up] = pair.map((/** @type {number} */ paint) => colours.dot(paint));
    for (let dot = 0; dot < dots.levels.length; dot++) {
      if (run.dots.isTest[dot]) continue;
      const share = dots.levels[dot] / dots.largestLevel;
      const place = isFlat ? run.dots.y[dot] : (run.dots.y[dot] - y) / span;
      const across = ((run.dots.x[dot] - x) / span) * width;
      const fromTop = (1 - (run.isCurve ? 0.5 + share / (2 * HEADROOM) : place)) * height;
      const size = run.isCurve ? 1 : Math.sqrt(0.2 + 1.8 * Math.abs(share));
      if (dots.isDrawn[dot]) stamp(image, across, fromTop, usual * size, share < 0 ? down : up, 0.9);
      else {
        stamp(image, across, fromTop, 0.7 * usual, colours.inkRgb, 0.25);
        stamp(image, across, fromTop, 0.7 * usual - density, colours.paperRgb);
      }
    }
  }

  /** @param {ImageData} image @param {[number, number]} pair */
  #fillLeaves({ data, width }, pair) {
    const { nodes, splits, answer, player } = this.inside;
    const pixels = new Uint32Array(data.buffer);
    for (const { box, value } of nodes.slice(splits)) {
      const colour = player.colours.pixelBetween(...pair, emphasised(value / leafReach(answer.run)));
      const [x, y, across, down] = this.#rectangle(box).map((side) => side * (width / this.plot.width));
      for (let row = Math.round(y); row < Math.round(y + down); row++)
        pixels.fill(colour, row * width + Math.round(x), row * width + Math.round(x + across));
    }
  }

  /** @param {number[]} box @returns {number[]} */
  #rectangle(box) {
    return this.plot.rectangle(box, this.#window);
  }

  #drawTree() {
    const { plot, inside } = this;
    const { nodes, node, answer, splits, pointed } = inside;
    const { colours } = inside.player;
    const { context } = plot;
    if (answer.run.isCurve) plot.segment([0, 0.5], [1, 0.5], colours.faint, 1);
    plot.spotlight(this.#rectangle(node.box), colours, answer.step > 0);
    context.beginPath();
    for (const { children } of nodes.slice(0, Math.min(answer.step, splits)))
      context.rect(...this.#rectangle(nodes[children[0]].box));
    context.globalAlpha = 0.55;
    plot.stroke(colours.ink, 1);
    context.globalAlpha = 1;
    const { winner } = answer.search;
    if (winner) this.#drawCut(winner, colours.test, node.children.length ? [] : [3, 5]);
    if (pointed) this.#drawCut(pointed, colours.ink, [6, 4]);
  }

  /** @param {import("./inside.js").Choice} choice @param {string} colour @param {number[]} dashes */
  #drawCut({ column, at }, colour, dashes) {
    const { answer, node, player } = this.inside;
    const { context } = this.plot;
    const place = answer.search.columns[column].places[at];
    const [x, y, width, height] = this.#rectangle(node.box.toSpliced(2 * column, 2, place, place));
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(x + width, y + height);
    if (!dashes.length) this.plot.stroke(player.colours.paper, 6);
    this.plot.stroke(colour, dashes.length ? 2 : 3, dashes);
  }
}
