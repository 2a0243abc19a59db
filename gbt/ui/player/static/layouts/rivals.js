// @ts-check
// Fetches the rivals, one at a time. Each is fitted in a job, so it is asked for until it is done.

import { Questions } from "../questions.js";
import { unpack } from "../run.js";
import { readRival } from "./models.js";

// While the points or a slider keep changing, a fit would only be thrown away.
const CALM_MS = 120;
const PAUSES_MS = { shortest: 40, longest: 1000 };

/**
 * @typedef {{ name: string, label: string, help: string, stops: number[], canTune: boolean }} Knob
 * @typedef {{ name: string, title: string, colour: string, knobs: Knob[] }} Entrant
 * @typedef {object} Fit
 * @property {string} about The points that it was fitted to.
 * @property {string} asked Those and its settings.
 * @property {any} [model]
 * @property {{ pulls: Uint8Array, unit: number }} [pulls]
 * @property {string} [refusal]
 */

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Rivals {
  /** @type {Map<string, Fit>} */
  #fits = new Map();
  #questions = new Questions("rival");
  #isBusy = false;

  /** @param {any} player */
  constructor(player) {
    this.player = player;
  }

  /** @returns {Entrant[]} The booster, and the rivals that the view names. */
  get shown() {
    const { run, view } = this.player;
    const names = ["boosting", ...view.rivals.split("_"), view.opened];
    return run.layouts.entrants.filter((/** @type {Entrant} */ { name }) => names.includes(name));
  }

  /**
   * A fit at earlier settings stands in for the next one, but never a fit to other points.
   * @param {Entrant} entrant
   * @returns {Partial<Fit> & { isDue?: boolean }}
   */
  fitOf(entrant) {
    const { run } = this.player;
    if (entrant.name === "boosting") return { model: run.model };
    const fit = this.#fits.get(entrant.name);
    if (!fit || fit.about !== run.layouts.points) return { isDue: true };
    return { ...fit, isDue: fit.asked !== JSON.stringify(this.#question(entrant)) };
  }

  /** @param {Entrant} entrant */
  retry({ name }) {
    this.#fits.delete(name);
    this.player.redraw();
  }

  /** @param {Entrant} entrant */
  #question({ name, knobs }) {
    const { run, view } = this.player;
    const settings = Object.fromEntries(knobs.map((knob) => [knob.name, view[knob.name]]));
    return { about: run.layouts.points, name, ...settings };
  }

  /** @returns {{ about: string, name: string, pulls?: boolean } | undefined} */
  get #next() {
    const { player } = this;
    if (!player.element.isConnected || player.layouts.name !== "rivals") return undefined;
    // The server knows only the points of a control that has been let go.
    if (player.isTrial) return undefined;
    const opened = this.shown.filter(({ name }) => name === player.view.opened);
    for (const entrant of [...opened, ...this.shown]) {
      const { model, pulls, isDue } = this.fitOf(entrant);
      if (isDue) return this.#question(entrant);
      if (opened.includes(entrant) && model?.hasPulls && !pulls)
        return { ...this.#question(entrant), pulls: true };
    }
    return undefined;
  }

  async fetchMissing() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    let [before, wait, isFirst] = ["", PAUSES_MS.shortest, this.#fits.size === 0];
    for (let question; (question = this.#next); ) {
      const asked = JSON.stringify(question);
      const isCalm = asked === before || isFirst || question.pulls;
      [before, isFirst] = [asked, false];
      if (!isCalm) wait = PAUSES_MS.shortest;
      else if (await this.#ask(question)) {
        [wait, isFirst] = [PAUSES_MS.shortest, true];
        continue;
      }
      await pause(isCalm ? (wait = Math.min(1.1 * wait, PAUSES_MS.longest)) : CALM_MS);
    }
    this.#isBusy = false;
  }

  /** @param {{ about: string, name: string, pulls?: boolean }} question */
  async #ask(question) {
    const { about, name } = question;
    const { isRegression } = this.player.run;
    const { bytes, refusal } = (await this.#questions.ask(question)) ?? {};
    const answer = bytes ? unpack(bytes) : {};
    const [fit, asked] = [this.#fits.get(name), JSON.stringify({ ...question, pulls: undefined })];
    if (refusal) this.#fits.set(name, { about, asked, refusal });
    else if (answer.model)
      this.#fits.set(name, { about, asked, model: readRival(answer.model, isRegression) });
    else if (answer.pulls && fit) fit.pulls = answer;
    else return false;
    this.player.redraw();
    return true;
  }
}
