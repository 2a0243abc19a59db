// @ts-check
// One rival's trees: the current one under the points that it learned from, its diagram, and all.

import { Diagram } from "../diagram.js";
import { changed, element, setText } from "../dom.js";
import { dotColours, shownDots, stamp, usualRadius } from "../dots.js";
import { counted, percent, short } from "../numbers.js";
import { Strip } from "../strip.js";
import { TreePanel } from "../tree.js";
import { inWindow } from "../view.js";

const LARGEST_DOT = 4.5;

class PulledTree extends TreePanel {
  /** @type {{ pulls: Uint8Array, unit: number } | undefined} */
  pulled;

  /** @param {import("./seat.js").Seat} seat */
  constructor(seat) {
    super(seat);
    this.seat = seat;
    this.train = new Uint32Array();
    this.caption = element("p.caption");
    this.element.append(this.caption);
  }

  get looks() {
    return [...super.looks, this.pulled];
  }

  // The root of how much each point counts for the current tree.
  get #sizeOf() {
    const { run, stage } = this.seat;
    if (!this.pulled || !stage) return () => 1;
    const { pulls, unit } = this.pulled;
    const first = (stage - 1) * run.dots.x.length;
    return (/** @type {number} */ dot) => pulls[first + dot] / unit;
  }

  decorate() {
    const { plot, seat } = this;
    const { run, view, colours } = seat;
    if (changed(this.caption, run.dots)) this.train = shownDots(run, "train");
    setText(this.caption, this.#sentence());
    if (seat.show === "none") return;
    const { width, height } = plot.canvas;
    const image = plot.context.getImageData(0, 0, width, height);
    const density = width / plot.width;
    const usual = density * usualRadius(plot, this.train.length * view.zoom.span ** 2);
    const [sizeOf, colourOf] = [this.#sizeOf, dotColours(run, colours)];
    for (const dot of this.train) {
      const [across, up] = inWindow(view.zoom, run.dots.x[dot], run.dots.y[dot]);
      const [x, y, size] = [across * width, (1 - up) * height, sizeOf(dot)];
      if (!size) {
        stamp(image, x, y, 0.45 * usual, colours.inkRgb, 0.3);
        continue;
      }
      const radius = usual * Math.min(Math.max(size, 0.3), LARGEST_DOT);
      if (radius > 2 * density) stamp(image, x, y, radius + density, colours.paperRgb, 0.85);
      stamp(image, x, y, radius, colourOf(dot));
    }
    plot.context.putImageData(image, 0, 0);
  }

  #sentence() {
    const { run, stage } = this.seat;
    if (!stage) return "Step forward to see the first tree.";
    if (!run.model.hasPulls) return "It learns from every point, once.";
    if (!this.pulled) return "";
    const [sizeOf, count] = [this.#sizeOf, this.train.length];
    let [drawn, largest] = [0, 0];
    for (const dot of this.train) {
      drawn += Number(sizeOf(dot) > 0);
      largest = Math.max(largest, sizeOf(dot) ** 2);
    }
    if (run.model.isAverage) {
      const most = Math.floor(largest);
      const again = most > 1 ? `, up to ${most} times each` : "";
      return `It drew ${percent(drawn / count)} of the points${again}. Large dots came up more often, and grey specks never.`;
    }
    if (stage === 1) return "For the first tree, every point weighs the same.";
    const isCapped = largest >= (255 / this.pulled.unit) ** 2;
    return `A dot's area is its weight, which grows when a tree gets it wrong. The heaviest is ${isCapped ? "over" : "about"} ${short(largest, 2)} times the mean.`;
  }
}

export class Opened {
  /** @param {import("./card.js").Card} card */
  constructor(card) {
    const { seat, entrant } = card;
    const votes = () =>
      `Each has a vote, larger if it makes fewer mistakes: ${counted(seat.stage, "vote")} so far.`;
    this.card = card;
    this.tree = new PulledTree(seat);
    const diagram = new Diagram(seat);
    const strip = new Strip(seat, entrant.name === "adaboost" ? votes : undefined);
    this.panels = [this.tree, diagram, ...(entrant.name === "tree" ? [] : [strip])];
    this.elements = this.panels.map((panel) => panel.element);
  }

  draw() {
    const { model, pulls } = this.card.rivals.fitOf(this.card.entrant);
    this.tree.pulled = pulls;
    for (const panel of this.panels) {
      panel.element.classList.toggle("waiting", !model);
      if (model) panel.draw();
    }
  }
}
