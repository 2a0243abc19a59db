// @ts-check
// The side-by-side layout: a card for each model and one loss chart, or one rival opened.

import { button, changed, element } from "../dom.js";
import { Card } from "./card.js";
import { Opened } from "./opened.js";
import { Race } from "./race.js";
import { Rivals } from "./rivals.js";

/** @typedef {import("./rivals.js").Entrant} Entrant */

export default class SideBySide {
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** @type {Card[]} */
  #inSight = [];
  /** @type {Opened | null} */
  #opened = null;

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    this.rivals = new Rivals(player);
    this.race = new Race(this.rivals);
    this.back = button("← All models", "Go back to the models side by side.", () =>
      player.set({ opened: null }),
    );
    this.joiners = element("div.group", { role: "group", ariaLabel: "Rivals" });
    this.tools = element("div.shared");
    this.grid = element("div.cards");
    const bar = element("div.tools.bar", {}, this.back, this.joiners, this.tools);
    this.element = element("div.beside", {}, bar, this.grid);
  }

  get isDrawn() {
    return this.#inSight.every(({ picture }) => picture.plot.width);
  }

  /** @param {Entrant} entrant */
  #cardOf(entrant) {
    const card = this.#cards.get(entrant.name) ?? new Card(this.rivals, entrant);
    this.#cards.set(entrant.name, card);
    return card;
  }

  /** @param {string} name */
  #toggle(name) {
    const names = this.rivals.shown.slice(1).map((entrant) => entrant.name);
    const next = names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
    this.player.set({ rivals: next.join("_") || "none" });
  }

  draw() {
    const { run, view } = this.player;
    const { shown } = this.rivals;
    const opened = shown.slice(1).find(({ name }) => name === view.opened && name !== "svm");
    const names = shown.map(({ name }) => name);
    if (changed(this, opened?.name, ...names)) this.#arrange(shown, opened);
    if (changed(this.joiners, run.isRegression))
      this.joiners.replaceChildren(
        ...run.layouts.entrants.slice(1).map((/** @type {Entrant} */ { name, title }) => {
          const toggle = button(title, "Add this model, or take it away.", () => this.#toggle(name));
          return Object.assign(toggle, { name });
        }),
      );
    for (const toggle of this.joiners.children) toggle.ariaPressed = names.includes(toggle.name);
    // Every model tells what it predicts at the place that is pointed at in one of them.
    const at = this.#inSight.find(({ picture }) => picture.pointer.at)?.picture.pointer.at;
    for (const card of this.#inSight) {
      card.picture.echo = at;
      card.draw();
    }
    this.#opened?.draw();
    this.race.draw();
    this.rivals.fetchMissing();
  }

  /** @param {Entrant[]} shown @param {Entrant | undefined} opened */
  #arrange(shown, opened) {
    const hadFocus = this.element.matches(":focus-within");
    const wasOpened = Boolean(this.#opened);
    const cards = (this.#inSight = (opened ? [opened] : shown).map((each) => this.#cardOf(each)));
    const { tools, legend } = cards[0].picture;
    this.#opened = opened ? new Opened(cards[0]) : null;
    this.tools.replaceChildren(legend, tools);
    const trees = this.#opened?.elements ?? [];
    this.grid.replaceChildren(...cards.map((card) => card.element), ...trees, this.race.element);
    this.grid.dataset.count = opened ? "opened" : cards.length;
    this.back.hidden = !opened;
    this.joiners.hidden = Boolean(opened);
    // The button that was pressed has gone.
    if (hadFocus && wasOpened !== Boolean(opened))
      (opened ? this.back : this.joiners.firstChild)?.focus({ preventScroll: true });
  }
}
