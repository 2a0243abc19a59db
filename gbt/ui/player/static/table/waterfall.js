// @ts-check
// From the base value to one row's score, a column at a time.

import { element, setText } from "../dom.js";
import { counted, roundTicks, short, signed } from "../numbers.js";
import { editor } from "./editor.js";

/**
 * The row at one stage: where it starts, and what each column adds.
 * @typedef {{ base: number, parts: Float64Array }} Account
 */

/** @param {string} kind @param {string} name @param {Node | string} value */
function line(kind, name, value) {
  const [bar, figure] = [element("i"), element("output", { ariaLive: "off" })];
  const label = element("span.name", { title: name }, name);
  const node = element(
    `div.line.${kind}`,
    { role: "listitem" },
    label,
    element("span.value", {}, value),
    element("div.lane", {}, bar),
    figure,
  );
  return { node, bar, figure };
}

export class Waterfall {
  /** @type {number[]} The columns that have a line of their own. */
  places = [];
  /** @type {ReturnType<typeof line>[]} */
  #lines = [];
  #ends = [element("b"), element("b")];

  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.list = element("div.lines", { role: "list", ariaLabel: "Waterfall" });
    this.ticks = element("div.x-ticks", { ariaHidden: "true" });
    this.title = element("div.x-title");
    this.element = element(
      "div.waterfall",
      {},
      this.list,
      element("div.axis", {}, element("div", {}, this.ticks, this.title)),
    );
  }

  /**
   * @param {number[]} places
   * @param {Float64Array} values
   * @param {(place: number, value: number) => void} change
   * @param {(place: number) => void} bringIn
   */
  build(places, values, change, bringIn) {
    const { columns } = this.player.run;
    const others = [...columns.keys()].filter((place) => !places.includes(place));
    const choices = others.map((place) => new Option(columns[place].name, String(place)));
    const menu = element(
      "select",
      { ariaLabel: "Show another column" },
      new Option("show one…"),
      ...choices,
    );
    menu.onchange = () => bringIn(Number(menu.value));
    this.places = places;
    this.#lines = [
      line("total", "Base value", this.#ends[0]),
      ...places.map((place) =>
        line(
          "part",
          columns[place].name,
          Object.assign(
            editor(columns[place], values[place], (value) => change(place, value)),
            this.player.canAsk ? {} : { disabled: true, title: "" },
          ),
        ),
      ),
      ...(others.length ? [line("part", counted(others.length, "other column"), menu)] : []),
      line("total", "Prediction", this.#ends[1]),
    ];
    this.#ends[0].title = "The prediction for the mean score of the training rows.";
    this.list.replaceChildren(...this.#lines.map(({ node }) => node));
  }

  /** The score before and after each line but the two totals. @param {Account} account */
  levels({ base, parts }) {
    const levels = [base];
    for (const place of this.places) levels.push(levels[levels.length - 1] + parts[place]);
    if (this.places.length < parts.length)
      levels.push(parts.reduce((sum, part) => sum + part, base));
    return levels;
  }

  /**
   * @param {Account} account
   * @param {number[]} seen Scores that the scale should hold too, so that it stays still.
   * @param {string[]} ends The base value and the prediction, as probabilities or amounts.
   * @param {Set<number>} edited
   */
  draw(account, seen, ends, edited) {
    const { colours, paints, scoreName, run } = this.player;
    const levels = this.levels(account);
    const [least, most] = [Math.min(...levels, ...seen), Math.max(...levels, ...seen)];
    const margin = 0.05 * (most - least || Math.abs(most) || 1);
    const [low, high] = [least - margin, most + margin];
    const across = (/** @type {number} */ score) => (100 * (score - low)) / (high - low);
    const last = levels.length - 1;
    this.#lines.forEach(({ node, bar, figure }, i) => {
      const [from, to] = [levels[Math.max(i - 1, 0)], levels[Math.min(i, last)]];
      const isTotal = i === 0 || i > last;
      bar.style.cssText = `left: ${across(Math.min(from, to))}%; width: ${Math.abs(across(to) - across(from))}%;
        color: ${isTotal ? colours.ink : colours.solid(paints[Number(to > from)])}`;
      bar.className = to > from ? "up" : "down";
      const decimals = (/** @type {number} */ value) =>
        run.model.part.output === "value" ? value : Number(value.toFixed(2));
      setText(figure, isTotal ? short(decimals(to), 4) : signed(decimals(to - from)));
      node.classList.toggle("edited", edited.has(this.places[i - 1]));
    });
    ends.forEach((text, i) => setText(this.#ends[i], text));
    this.ticks.replaceChildren(
      ...roundTicks(low, high, 4).map(([at, label]) =>
        element("span", { style: `--at: ${100 * Number(at)}%` }, label),
      ),
    );
    setText(this.title, scoreName);
  }
}
