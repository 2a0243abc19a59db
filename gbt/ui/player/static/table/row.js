// @ts-check
// One row: finding it, its waterfall, and what if its values were different.

import { button, changed, element, setText } from "../dom.js";
import { clamp } from "../numbers.js";
import { Answer } from "./answers.js";
import { valueText } from "./columns.js";
import { Crowd } from "./crowd.js";
import { Sums } from "./sums.js";
import { Waterfall } from "./waterfall.js";

const LINE_EMS = 1.8;
/** The base value, the other columns and the prediction. */
const OTHER_LINES = 3;

/** @type {Record<string, string>} */
const STANDINGS = {
  training: " · in training",
  "held out": " · held out",
  "not used": " · not used",
  unknown: "",
};

export class RowPanel {
  /** @type {Map<number, number>} The values that the visitor has changed, by column. */
  #edits = new Map();
  /** @type {number[]} Columns that get a line however little they add, the latest first. */
  #wanted = [];
  #room = 0;
  /** @type {Sums | undefined} */
  #sums;
  /** @type {number[]} */
  #seen = [];

  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.answer = new Answer("row", player);
    this.search = new Answer("row", player);
    this.crowd = new Crowd(player);
    this.waterfall = new Waterfall(player);
    this.name = element("p.who");
    this.field = element("input", {
      type: "search",
      placeholder: "Id or row number",
      ariaLabel: "Find a row",
    });
    this.field.oninput = () => this.field.setCustomValidity("");
    this.reset = button("Undo changes", "Go back to the row's own values.", () => {
      this.#edits = new Map();
      player.redraw();
    });
    this.caption = element("p.caption");
    const form = element(
      "form",
      { onsubmit: (/** @type {Event} */ event) => this.#find(event) },
      this.field,
    );
    const tools = element("div.tools", {}, this.name, this.reset, form);
    this.element = element(
      "div.row",
      {},
      this.crowd.element,
      tools,
      this.waterfall.element,
      this.caption,
    );
    new ResizeObserver(([{ contentRect }]) => {
      const em = parseFloat(getComputedStyle(this.element).fontSize);
      if (contentRect.height)
        this.#room = clamp(Math.floor(contentRect.height / em / LINE_EMS) - OTHER_LINES, 3, 16);
      player.redraw();
    }).observe(this.waterfall.list);
  }

  /** @param {Event} event */
  async #find(event) {
    event.preventDefault();
    const { search, field, player } = this;
    if (!field.value.trim()) return;
    if (await search.ask({ find: field.value })) {
      const { row, target } = search.value;
      player.explain(
        row,
        Math.max(
          player.run.classes.findIndex((/** @type {any} */ { name }) => name === target),
          0,
        ),
      );
      field.value = "";
    } else {
      field.setCustomValidity(search.refusal);
      field.reportValidity();
    }
  }

  /** @param {any} found @param {number} stage @returns {import("./waterfall.js").Account} */
  #account(found, stage) {
    const { k } = this.player;
    const totals = /** @type {Sums} */ (this.#sums).at(stage)[k];
    return {
      base: found.model.baseline[k] + totals[totals.length - 1],
      parts: totals.slice(0, -1),
    };
  }

  /** Lines keep their order while the stages go by, and while a value is being changed. @param {any} found */
  #build(found) {
    const { player } = this;
    const { parts } = this.#account(found, Math.max(player.chosenStage, found.model.best));
    const wanted = [...new Set([...this.#wanted, ...this.#edits.keys()])];
    const bySize = [...parts.keys()].sort((a, b) => Math.abs(parts[b]) - Math.abs(parts[a]));
    const room = parts.length <= this.#room + 1 ? parts.length : this.#room;
    const shown = [...new Set([...wanted, ...bySize])].slice(0, room);
    const values = found.own.map(
      (/** @type {number} */ own, /** @type {number} */ place) => this.#edits.get(place) ?? own,
    );
    this.waterfall.build(
      bySize.filter((place) => shown.includes(place)),
      values,
      (place, value) => {
        if (Object.is(value, found.own[place])) this.#edits.delete(place);
        else this.#edits.set(place, value);
        player.draw();
      },
      (place) => {
        this.#wanted = [place, ...this.#wanted];
        player.redraw();
      },
    );
  }

  draw() {
    const { player, waterfall } = this;
    const { run, view, stage, k } = player;
    if (changed(this.reset, run.digest, view.row)) [this.#edits, this.#wanted] = [new Map(), []];
    const found = this.answer.follow({ row: view.row, edits: [...this.#edits] });
    this.element.ariaBusy = String(this.answer.questions.isBusy);
    this.element.classList.toggle("waiting", !found);
    this.field.hidden = !player.canAsk;
    this.reset.hidden = !this.#edits.size;
    if (this.answer.refusal) setText(this.caption, this.answer.refusal);
    if (!found || !this.#room) return;
    const { model } = found;
    if (changed(this.answer.questions, found)) this.#sums = new Sums(found.parts, model);
    const isRebuilt = changed(
      waterfall.list,
      model,
      found.row,
      k,
      this.#room,
      this.#edits,
      this.#wanted,
    );
    if (isRebuilt) this.#build(found);
    if (changed(waterfall, found, k) || isRebuilt)
      this.#seen = [model.best, model.stages].flatMap((at) =>
        waterfall.levels(this.#account(found, at)),
      );

    const [base, now, own] = [
      model.baseScores(stage),
      model.scoresOf(stage, found.leaves),
      model.scoresOf(stage, found.ownLeaves),
    ].map((scores) => model.predicted(scores, k));
    this.crowd.draw(now);
    if (!changed(this, found, stage, k, this.answer.refusal) && !isRebuilt) return;
    const account = this.#account(found, stage);
    waterfall.draw(
      account,
      this.#seen,
      [base, now].map((value) => player.predictionText(value)),
      new Set(this.#edits.keys()),
    );
    const really = run.isRegression ? player.predictionText(found.target) : found.target;
    this.name.replaceChildren(
      element("b", {}, found.name),
      `${STANDINGS[found.standing]} · ${run.targetName} is ${really}`,
    );
    this.name.title = this.name.textContent;
    setText(this.caption, this.answer.refusal || this.#sentence(found, account.parts, now, own));
  }

  /** @param {any} found @param {Float64Array} parts @param {number} now @param {number} own */
  #sentence({ values, own: ownValues }, parts, now, own) {
    const { player } = this;
    const { run, aim } = player;
    const pushes = /** @type {const} */ ([
      ["raised", 1],
      ["lowered", -1],
    ]).flatMap(([verb, sign]) => {
      const place = parts.reduce(
        (best, part, i) => (sign * part > sign * parts[best] ? i : best),
        0,
      );
      const column = run.columns[place];
      return sign * parts[place] > 1e-9 * Math.max(...parts.map(Math.abs))
        ? [`${verb} most by ${column.name} (${valueText(column, values[place])})`]
        : [];
    });
    const isChanged = values.some(
      (/** @type {number} */ value, /** @type {number} */ i) => !Object.is(value, ownValues[i]),
    );
    const [figure, before] = [now, own].map((value) => player.predictionText(value));
    const instead = isChanged ? (figure === before ? ", as before" : ` instead of ${before}`) : "";
    const says = run.isRegression ? `predicts ${figure} for ${aim}` : `gives ${figure} for ${aim}`;
    const why = pushes.length ? `, ${pushes.join(" and ")}` : ", as for every row";
    return `${isChanged ? "With your changes the" : "The"} model ${says}${instead}${why}; this describes the model, not causes.`;
  }
}
