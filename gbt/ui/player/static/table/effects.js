// @ts-check
// What each column does: a page of cards, the most important first, all on one scale.

import { button, changed, element, setText } from "../dom.js";
import { key } from "../legend.js";
import { clamp, whole } from "../numbers.js";
import { Card } from "./card.js";

const CARD_EMS = { width: 13.5, height: 14 };
/** This share of the rows, at each end of a column's effects, may go off a shared scale. */
const RARE = 0.004;

export class EffectsPanel {
  /** @type {Card[]} */
  #cards = [];
  #first = 0;
  /** @type {number | null} The column that has the panel to itself. */
  #alone = null;
  #grid = { across: 0, down: 0 };
  #range = [-1, 1];

  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.cards = element("div.cards");
    this.legend = element("div.legend");
    this.count = element("span.pages");
    this.back = button("‹", "Show more important columns.", () => this.#turn(-1));
    this.forward = button("›", "Show less important columns.", () => this.#turn(1));
    this.back.ariaLabel = "Previous columns";
    this.forward.ariaLabel = "Next columns";
    this.all = button("All columns", "Back to the small curves.", () => this.#open(null));
    this.truth = button("Truth", "Draw the true effects, from which this table was made.", () =>
      player.set({ truth: !player.view.truth }),
    );
    this.truth.dataset.control = "truth";
    this.caption = element("p.caption");
    const tools = element(
      "div.tools",
      {},
      this.legend,
      this.truth,
      this.all,
      this.back,
      this.count,
      this.forward,
    );
    this.element = element("div.effects", {}, this.cards, tools, this.caption);
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width) return;
      const em = parseFloat(getComputedStyle(this.cards).fontSize);
      this.#grid = {
        across: clamp(Math.floor(contentRect.width / em / CARD_EMS.width), 2, 4),
        down: clamp(Math.floor(contentRect.height / em / CARD_EMS.height), 2, 3),
      };
      player.redraw();
    }).observe(this.cards);
  }

  /** @returns {number[]} */
  get #ranking() {
    const { model, rules } = this.player.run;
    return model.ranking.filter((/** @type {number} */ place) => rules?.[place] !== "out");
  }

  get #perPage() {
    return this.#alone === null ? this.#grid.across * this.#grid.down : 1;
  }

  /** @param {number} pages */
  #turn(pages) {
    if (this.#alone === null) this.#first += pages * this.#perPage;
    else this.#alone = this.#ranking[this.#ranking.indexOf(this.#alone) + pages];
    this.player.redraw();
  }

  /** @param {number | null} place */
  #open(place) {
    this.#alone = this.#alone === null ? place : null;
    this.player.redraw();
  }

  draw() {
    const { player } = this;
    const { run, k, view, colours } = player;
    const ranking = this.#ranking;
    if (!this.#grid.across) return;
    if (changed(this.all, run.digest)) [this.#first, this.#alone] = [0, null];
    if (this.#alone !== null && !ranking.includes(this.#alone)) this.#alone = null;
    const [alone, perPage] = [this.#alone, this.#perPage];
    const first =
      alone === null
        ? perPage * Math.floor(clamp(this.#first, 0, ranking.length - 1) / perPage)
        : ranking.indexOf(alone);
    const shown = ranking.slice(first, first + perPage);

    if (changed(this, run, k, alone)) this.#range = this.#rangeOf(alone === null ? ranking : shown);
    const across = Math.min(this.#grid.across, ranking.length, perPage);
    const down = Math.min(this.#grid.down, Math.ceil(ranking.length / across), perPage);
    if (changed(this.cards, across, down))
      this.cards.style.gridTemplate = `repeat(${down}, minmax(0, 1fr)) / repeat(${across}, minmax(0, 1fr))`;
    while (this.#cards.length < shown.length) {
      this.#cards.push(new Card(player, (place) => this.#open(place)));
      this.cards.append(this.#cards.at(-1)?.element);
    }
    this.#cards.forEach((card, i) => {
      card.element.hidden = i >= shown.length;
      if (i < shown.length) card.draw(shown[i], this.#range, alone !== null);
    });

    this.all.hidden = alone === null;
    this.truth.hidden = !run.truth;
    this.truth.ariaPressed = String(view.truth);
    this.back.hidden = this.forward.hidden = this.count.hidden = ranking.length <= perPage;
    this.back.disabled = first === 0;
    this.forward.disabled = first + perPage >= ranking.length;
    const places =
      shown.length > 1 ? `${whole(first + 1)}–${whole(first + shown.length)}` : whole(first + 1);
    setText(this.count, `${places} of ${whole(ranking.length)}`);
    if (changed(this.legend, run, k, view.truth)) {
      const [less, more] = player.paints.map((paint) => colours.solid(paint));
      const truth = view.truth && run.truth ? [key("dashed", colours.truth, "truth")] : [];
      this.legend.replaceChildren(
        key("dot", more, "raises"),
        key("dot", less, "lowers"),
        key("dot", colours.faint, "rows"),
        ...truth,
      );
    }
    setText(this.caption, this.#sentence(ranking));
  }

  /** It holds still while the stages go by. @param {number[]} places */
  #rangeOf(places) {
    const { run, k } = this.player;
    let [low, high] = [0, 0];
    for (const stage of [run.model.best, run.model.stages]) {
      for (const place of places) {
        const { shares } = run.columns[place];
        const effects = run.model.curve(place, stage, k);
        const cells = [...effects.keys()].sort((a, b) => effects[a] - effects[b]);
        const extreme = (/** @type {number[]} */ order) => {
          let passed = 0;
          const spared = places.length > 1 ? RARE : 0;
          return effects[order.find((cell) => (passed += shares[cell]) > spared) ?? 0];
        };
        [low, high] = [Math.min(low, extreme(cells)), Math.max(high, extreme(cells.toReversed()))];
      }
    }
    const span = high - low || 1;
    // Below the curves there is room for the distributions.
    return [low - 0.2 * span, high + 0.08 * span];
  }

  /** @param {number[]} ranking */
  #sentence(ranking) {
    const { run, stage, aim } = this.player;
    const what =
      run.model.part.output === "value"
        ? `the predicted ${aim}`
        : `the ${this.player.scoreName}${run.isRegression ? "" : ` of ${aim}`}`;
    const opening = `How each value moves ${what}, with the other columns averaged`;
    const [gains] = run.model.gainsAt(stage);
    const leader = ranking.reduce((best, place) => (gains[place] > gains[best] ? place : best));
    if (!stage || gains[leader] <= 0) return `${opening}; with no split yet, none does.`;
    return `${opening}; so far ${run.columns[leader].name} has gained most. A dot marks the columns of this stage's tree.`;
  }
}
