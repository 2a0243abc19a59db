// @ts-check
// The same residuals grown in two orders, level by level and best first, each split numbered.

import { button, changed, element, setText } from "../dom.js";
import { clamp, counted, short } from "../numbers.js";
import { Plot } from "../plot.js";
import { growthWords } from "./verdict.js";

const ORDERS = {
  level: ["Level by level", "Split every node of one level before any of the next."],
  best: ["Best first", "Always split the leaf that gains most, however deep it is."],
};
const LARGEST_NODE = 13;
const LEAST_NUMBERED = 5.5;

class Skeleton {
  /** @type {[number, number][]} Each node's position. */
  #spots = [];
  font = "";

  /** @param {import("./inside.js").default} inside @param {keyof typeof ORDERS} order */
  constructor(inside, order) {
    const [title, help] = ORDERS[order];
    this.inside = inside;
    this.order = order;
    this.plot = new Plot(`The tree grown ${title.toLowerCase()}`, () => inside.player.redraw());
    this.choose = button(title, help, () => inside.goTo(inside.player.view.split, order));
    this.gained = element("small");
    this.plot.canvas.onclick = (/** @type {PointerEvent} */ event) => this.#pick(event);
    this.element = element("div.order", {}, this.choose, this.plot.area, this.gained);
  }

  /** @param {PointerEvent} event */
  #pick(event) {
    const { plot } = this;
    const [x, y] = plot.positionOf(event);
    const distances = this.#spots.map(([across, up]) =>
      Math.hypot((across - x) * plot.width, (up - y) * plot.height),
    );
    this.inside.goTo(distances.indexOf(Math.min(...distances)), this.order);
  }

  /** Leaves stand side by side, and both trees share their levels. @param {any[]} nodes */
  #lay(nodes) {
    const { plot } = this;
    const all = Object.values(this.inside.answer.trees).flatMap((tree) => tree.nodes);
    const deepest = Math.max(1, ...all.map(({ depth }) => depth));
    const leaves = (nodes.length + 1) / 2;
    const margin = (LARGEST_NODE + 4) / plot.height;
    let placed = 0;
    /** @param {number} step @returns {number} */
    const place = (step) => {
      const { children, depth } = nodes[step];
      const across = children.length
        ? (place(children[0]) + place(children[1])) / 2
        : (placed++ + 0.75) / (leaves + 0.5);
      this.#spots[step] = [across, 1 - margin - ((1 - 1.7 * margin) * depth) / deepest];
      return across;
    };
    this.#spots = [];
    place(0);
    return clamp(Math.min((0.75 * plot.width) / leaves, (0.42 * plot.height) / deepest), 1.5, LARGEST_NODE);
  }

  draw() {
    const { plot, order } = this;
    const { answer, player } = this.inside;
    const { colours } = player;
    if (!plot.width || !plot.height || !changed(this, answer, plot.size, colours)) return;
    const { nodes, gained, isReal } = answer.trees[order];
    const [isChosen, splits] = [order === answer.order, gained.length - 1];
    const made = Math.min(answer.step + 1, splits);
    this.choose.ariaPressed = isChosen;
    const sum = `${counted(made, "split")} ${made === 1 ? "gains" : "gain"} ${short(gained[made])}`;
    setText(this.gained, isReal ? sum : `${sum} (what if)`);

    const radius = this.#lay(nodes);
    const [spots, context] = [this.#spots, plot.begin()];
    const stronger = isChosen ? colours.test : colours.train;
    /** @type {Set<number>} */
    const grown = new Set([0]);
    for (let step = splits - 1; step >= 0; step--) {
      for (const child of nodes[step].children) {
        plot.segment(spots[step], spots[child], step < made ? stronger : colours.faint, step < made ? 2 : 1);
        if (step < made) grown.add(child);
      }
    }
    this.font ||= getComputedStyle(plot.canvas).fontFamily;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${1.2 * radius}px ${this.font}`;
    for (let step = nodes.length - 1; step >= 0; step--) {
      const size = step < splits ? radius : Math.max(0.4 * radius, 1.25);
      const stroke = grown.has(step) ? stronger : colours.faint;
      plot.circle(...spots[step], size, { fill: step < made ? stronger : colours.paper, stroke, width: 1.25 });
      if (step >= splits || radius < LEAST_NUMBERED) continue;
      context.fillStyle = step < made ? "white" : colours.train;
      context.fillText(`${step + 1}`, ...plot.pixel(...spots[step]));
    }
    const ring = (answer.step < splits ? 1 : 0.4) * radius + 2.5;
    if (isChosen) plot.circle(...spots[answer.step], ring, { fill: null, stroke: colours.ink, width: 2 });
  }
}

export class Growth {
  /** @param {import("./inside.js").default} inside */
  constructor(inside) {
    this.inside = inside;
    this.skeletons = [new Skeleton(inside, "level"), new Skeleton(inside, "best")];
    this.caption = element("p.caption");
    const orders = element("div.orders", {}, ...this.skeletons.map((each) => each.element));
    this.element = element("section.growth", { ariaLabel: "The order of growth" }, orders, this.caption);
  }

  draw() {
    for (const skeleton of this.skeletons) skeleton.draw();
    if (changed(this, this.inside.answer)) setText(this.caption, growthWords(this.inside.answer));
  }
}
