// @ts-check
// The gain at every threshold of one column, drawn along that column's side of the picture.

import { changed } from "../dom.js";
import { roundTicks } from "../numbers.js";
import { Plot } from "../plot.js";

const HEADROOM = 1.15;
// So few thresholds are marked one by one.
const FEW = 40;

export class GainPlot {
  /** @param {import("./inside.js").default} inside @param {number} column */
  constructor(inside, column) {
    this.inside = inside;
    this.column = column;
    const name = `The gain at every threshold, ${column ? "from the bottom" : "from the left"}`;
    this.plot = new Plot(name, () => inside.player.redraw());
    this.plot.element.classList.add(column ? "gain-up" : "gain-across");
    const { canvas } = this.plot;
    canvas.title = "Point at a threshold to see its sums.";
    canvas.onpointermove = canvas.onpointerdown = (/** @type {PointerEvent} */ event) =>
      inside.answer && inside.point(this.#nearest(this.plot.positionOf(event)[column]));
    canvas.onpointerleave = (/** @type {PointerEvent} */ { pointerType }) =>
      pointerType === "touch" || inside.point(null);
  }

  /** @param {number} place */
  #along(place) {
    const { x, y, span } = this.inside.player.view.zoom;
    return (place - (this.column ? y : x)) / span;
  }

  /** @param {number} position */
  #nearest(position) {
    const { column } = this;
    const { places } = this.inside.answer.search.columns[column];
    const distance = (/** @type {number} */ at) => Math.abs(this.#along(places[at]) - position);
    let at = 0;
    while (at + 1 < places.length && distance(at + 1) <= distance(at)) at++;
    return places.length ? { column, at } : null;
  }

  // Both columns share one scale, on which the least gain can be seen too.
  get #top() {
    const { search, rules } = this.inside.answer;
    let most = rules.leastGain;
    for (const { gains, isAllowed } of search.columns)
      for (let at = 0; at < gains.length; at++) if (isAllowed[at]) most = Math.max(most, gains[at]);
    return HEADROOM * (most || 1);
  }

  draw() {
    const { plot, inside, column } = this;
    const { answer, pointed, node } = inside;
    const { colours, view } = inside.player;
    const cuts = answer.search.columns[column];
    if (!cuts || !plot.width || !plot.height) return;
    if (!changed(this, answer, pointed, view.zoom, plot.size, colours)) return;
    const top = this.#top;
    /** @type {(along: number, gain: number) => [number, number]} */
    const spot = (along, gain) => (column ? [gain / top, along] : [along, gain / top]);
    const at = (/** @type {number} */ i) => spot(this.#along(cuts.places[i]), Math.max(cuts.gains[i], 0));
    const scales = [
      { title: "", ticks: [] },
      { title: cuts.isTried ? "gain" : "not drawn", ticks: roundTicks(0, top, 2) },
    ];
    plot.label(...(column ? scales.reverse() : scales));
    const context = plot.begin();

    const [first, stop] = [cuts.isAllowed.indexOf(1), cuts.isAllowed.lastIndexOf(1) + 1];
    plot.line(cuts.places.length, at, colours.faint, 1.5);
    if (first >= 0 && cuts.isTried) {
      const foot = (/** @type {number} */ i) => plot.pixel(...spot(this.#along(cuts.places[i]), 0));
      plot.line(stop - first, (/** @type {number} */ i) => at(first + i), colours.test, 1.75);
      context.lineTo(...foot(stop - 1));
      context.lineTo(...foot(first));
      Object.assign(context, { fillStyle: colours.test, globalAlpha: 0.18 }).fill();
      context.globalAlpha = 1;
      for (let i = first; i < stop && cuts.places.length <= FEW; i++)
        plot.circle(...at(i), 2.25, { fill: colours.test, stroke: null });
    }
    const { leastGain } = answer.rules;
    if (leastGain) plot.segment(spot(0, leastGain), spot(1, leastGain), colours.ink, 1, [2, 3]);
    /** @type {[any, string, string][]} */
    const marks = [
      [cuts.drawn === null ? null : { column, at: cuts.drawn }, colours.paper, colours.train],
      [answer.search.winner, node.children.length ? colours.test : colours.paper, colours.test],
      [pointed, colours.ink, colours.ink],
    ];
    for (const [choice, fill, stroke] of marks) {
      if (choice?.column !== column) continue;
      plot.segment(spot(this.#along(cuts.places[choice.at]), 0), at(choice.at), stroke, 2);
      plot.circle(...at(choice.at), 4, { fill, stroke });
    }
  }
}
