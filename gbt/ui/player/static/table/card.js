// @ts-check
// One column's effect: a curve over its distribution, or a bar for each category.

import { button, changed, element, setText } from "../dom.js";
import { clamp, percent, roundTicks, signed } from "../numbers.js";
import { Plot } from "../plot.js";
import { cellText, layOut, MISSING, PROBES } from "./columns.js";

const BAR_PIXELS = 15;
/** Of the plot's height, what the tallest part of a distribution takes. */
const DISTRIBUTION = 0.28;
const SWITCHES = /** @type {const} */ ([
  ["up", "↗\ufe0e", "Only rises"],
  ["down", "↘\ufe0e", "Only falls"],
]);

export class Card {
  place = 0;
  /** @type {import("./columns.js").Band[]} */
  #bands = [];
  /** @type {Float64Array} */
  #effects = new Float64Array(PROBES);

  /** @param {import("./player.js").TablePlayer} player @param {(place: number) => void} open */
  constructor(player, open) {
    this.player = player;
    this.plot = new Plot("", () => player.redraw());
    this.name = button("", "", () => open(this.place));
    this.name.classList.add("name");
    this.switches = SWITCHES.map(([rule, mark, label]) => {
      const toggle = () =>
        player.constrain({ [this.place]: player.run.rules[this.place] === rule ? null : rule });
      return Object.assign(button(mark, `${label}: refit, and see what that costs.`, toggle), {
        name: rule,
        ariaLabel: label,
      });
    });
    this.tip = element("p.tip", { hidden: true });
    this.plot.area.append(this.tip);
    this.plot.canvas.onpointermove = this.plot.canvas.onpointerdown = (
      /** @type {PointerEvent} */ event,
    ) => this.#point(event);
    this.plot.canvas.onpointerleave = () => (this.tip.hidden = true);
    this.element = element(
      "div.card",
      { role: "group" },
      element("div.tools", {}, this.name, ...this.switches),
      this.plot.element,
    );
  }

  /** @returns {import("./columns.js").Column} */
  get column() {
    return this.player.run.columns[this.place];
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const [x, y] = this.plot.positionOf(event);
    const at = this.column.categories.length ? 1 - y : x;
    const band = this.#bands.find(({ from, to }) => from <= at && at <= to);
    this.tip.hidden = !band;
    if (!band) return;
    const share =
      this.column.categories.length || band.cell === MISSING
        ? ` (${percent(this.column.shares[band.cell])} of rows)`
        : "";
    this.tip.textContent = `${cellText(this.column, band.cell)}: ${signed(this.#effects[band.cell], 2)}${share}`;
  }

  /** @param {number} place The column. @param {number[]} range The effects at the two ends of the scale. @param {boolean} isAlone */
  draw(place, range, isAlone) {
    const { player, plot } = this;
    const { run, stage, k, view, tree } = player;
    this.place = place;
    const { column } = this;
    const hasBars = column.categories.length > 0;
    if (changed(this.name, run, place, isAlone)) {
      this.element.ariaLabel = column.name;
      this.element.classList.toggle("bars", hasBars);
      plot.canvas.ariaLabel = `The effect of ${column.name}`;
      setText(this.name, column.name);
      this.name.title = `${column.name}: ${isAlone ? "back to all columns" : "look closer"}.`;
      this.switches.forEach((toggle, i) => {
        toggle.hidden = !column.canBeMonotonic || !player.canConstrain;
        toggle.ariaPressed = String(run.rules?.[place] === toggle.name);
        setText(toggle, SWITCHES[i][1] + (isAlone ? ` ${SWITCHES[i][2]}` : ""));
      });
    }
    const { starts, feature } = run.model;
    this.element.classList.toggle(
      "split",
      tree !== null && feature.subarray(starts[tree], starts[tree + 1]).includes(place),
    );
    if (
      !plot.width ||
      !plot.height ||
      !changed(this, run, place, stage, k, view.truth, plot.size, ...range)
    )
      return;

    const [low, high] = range;
    const along = (/** @type {number} */ effect) => (effect - low) / (high - low);
    const { bands, ticks, hidden } = layOut(
      column,
      plot.width,
      Math.max(Math.floor(plot.height / BAR_PIXELS), 3),
    );
    const count = clamp(hasBars ? plot.width / 45 : plot.height / 35, 3, 7);
    const scale = { title: player.scoreName, ticks: roundTicks(low, high, count) };
    this.#bands = bands;
    this.element.classList.toggle("roomy", plot.height / bands.length > 2.2 * BAR_PIXELS);
    this.#effects = run.model.curve(place, stage, k);
    const truth = view.truth && run.truth?.subarray(place * PROBES, (place + 1) * PROBES);
    plot.begin();
    if (hasBars) {
      const title = hidden ? `${scale.title}; ${hidden} rarer not shown` : scale.title;
      plot.label(
        { ...scale, title },
        { title: "", ticks: ticks.map(([at, label]) => [1 - Number(at), label]) },
      );
      this.#drawBars(along, truth);
    } else {
      const notes = [column.unit === "%" ? "" : column.unit, column.core ? "compressed scale" : ""];
      plot.label({ title: notes.filter(Boolean).join(", "), ticks }, scale);
      this.#drawCurve(along, truth);
    }
  }

  /** @param {number[]} from @param {number[]} to @param {string} colour @param {number} opacity */
  #fill(from, to, colour, opacity) {
    const { plot } = this;
    const [[left, top], [right, bottom]] = [from, to].map(([x, y]) =>
      plot.pixel(x, y).map(Math.round),
    );
    Object.assign(plot.context, { fillStyle: colour, globalAlpha: opacity });
    plot.context.fillRect(left, top, right - left, bottom - top);
    plot.context.globalAlpha = 1;
  }

  /** @param {number} effect */
  #colour(effect) {
    return this.player.colours.solid(this.player.paints[Number(effect > 0)]);
  }

  /** @param {(effect: number) => number} up @param {Float32Array | undefined} truth */
  #drawCurve(up, truth) {
    const { plot, column } = this;
    const { colours } = this.player;
    const [bands, effects] = [this.#bands, this.#effects];
    const density = bands.map(({ cell, from, to }) => column.shares[cell] / (to - from));
    const tallest = Math.max(...density);
    bands.forEach(({ cell, from, to }, i) => {
      this.#fill([from, 0], [to, (DISTRIBUTION * density[i]) / tallest], colours.train, 0.3);
      this.#fill([from, up(0)], [to, up(effects[cell])], this.#colour(effects[cell]), 0.45);
    });
    plot.segment([0, up(0)], [1, up(0)], colours.faint, 1);
    for (const part of [
      bands.filter(({ cell }) => cell !== MISSING),
      bands.filter(({ cell }) => cell === MISSING),
    ]) {
      const steps = (/** @type {ArrayLike<number>} */ values) => (/** @type {number} */ i) => {
        const { cell, from, to } = part[i >> 1];
        return [i % 2 ? to : from, up(values[cell])];
      };
      plot.line(2 * part.length, steps(effects), colours.ink, 1.75);
      if (!truth) continue;
      const middles = (/** @type {number} */ i) => [
        (part[i].from + part[i].to) / 2,
        up(truth[part[i].cell]),
      ];
      if (part.length > 10) plot.line(part.length, middles, colours.truth, 2.5, [4, 3]);
      else plot.line(2 * part.length, steps(truth), colours.truth, 2.5, [4, 3]);
    }
  }

  /** @param {(effect: number) => number} across @param {Float32Array | undefined} truth */
  #drawBars(across, truth) {
    const { plot, column } = this;
    const { colours } = this.player;
    const commonest = Math.max(...column.shares);
    plot.segment([across(0), 0], [across(0), 1], colours.faint, 1);
    for (const { cell, from, to } of this.#bands) {
      const [middle, half] = [1 - (from + to) / 2, Math.min(0.36 * (to - from), 14 / plot.height)];
      const [bottom, top, effect] = [middle - half, middle + half, this.#effects[cell]];
      this.#fill([0, bottom], [(0.2 * column.shares[cell]) / commonest, top], colours.train, 0.3);
      this.#fill([across(0), bottom], [across(effect), top], this.#colour(effect), 0.6);
      plot.segment([across(effect), bottom], [across(effect), top], colours.ink, 1.75);
      if (truth)
        plot.segment(
          [across(truth[cell]), 1 - from],
          [across(truth[cell]), 1 - to],
          colours.truth,
          2.5,
          [4, 3],
        );
    }
  }
}
