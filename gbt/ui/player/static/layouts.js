// @ts-check
// The switch between the player's layouts. All but the first are loaded when they are first shown.

import { button, changed, element, stylesheet } from "./dom.js";

/** By their names in links: a title, its help, and the name of its module and its stylesheet. */
const LAYOUTS = {
  boosting: ["Boosting", "Watch the trees add up."],
  rivals: ["Side by side", "See a random forest and an SVM learn the same points.", "beside"],
  inside: ["Inside one tree", "Grow the current tree, split by split.", "inside"],
};

/** @typedef {{ element: HTMLElement, isDrawn: boolean, stage?: number, draw: () => void }} Board */

export class Layouts {
  /** @type {Map<string, Board | null>} */
  #boards = new Map();

  /** @param {any} player @param {Board} first */
  constructor(player, first) {
    this.player = player;
    this.board = first;
    this.#boards.set("boosting", first);
    this.buttons = Object.entries(LAYOUTS).map(([name, [title, help]]) => {
      const choose = () => {
        if (name === "inside" && player.easel.isOpen) player.easel.toggle.click();
        player.set({ layout: name, opened: null });
      };
      return Object.assign(button(title, help, choose), { name });
    });
    this.element = element("div.layouts", { role: "group", ariaLabel: "Layout" }, ...this.buttons);
  }

  // A lesson shows the one layout that it is about.
  get isFixed() {
    return "layout" in (this.player.run.scene ?? {});
  }

  get #offered() {
    const { model, layouts } = this.player.run;
    const names = model && layouts ? Object.keys(LAYOUTS) : ["boosting"];
    return names.filter((name) => name !== "rivals" || layouts.entrants.length);
  }

  get name() {
    const { layout } = this.player.view;
    // Inside a tree there is no picture to draw on.
    if (layout === "inside" && this.player.easel.isOpen) return "boosting";
    return this.#offered.includes(layout) ? layout : "boosting";
  }

  /** @param {keyof typeof LAYOUTS} name */
  async #load(name) {
    this.#boards.set(name, null);
    const url = new URL(`layouts/${LAYOUTS[name][2]}`, import.meta.url);
    const root = this.player.element.parentNode;
    const [module] = await Promise.all([import(`${url}.js`), stylesheet(root, `${url}.css`)]);
    this.#boards.set(name, new module.default(this.player));
    this.player.redraw();
  }

  /** Returns the stage on screen, or null until the layout that the view names is drawn. */
  draw() {
    const { name } = this;
    const offered = this.#offered;
    this.element.hidden = offered.length < 2 || this.isFixed;
    this.player.element.classList.toggle("fixed", this.isFixed);
    for (const toggle of this.buttons) {
      toggle.ariaPressed = toggle.name === name;
      toggle.hidden = !offered.includes(toggle.name);
    }
    if (!this.#boards.has(name)) this.#load(name);
    const board = this.#boards.get(name);
    if (changed(this, name)) this.player.element.dataset.layout = name;
    if (!board) return null;
    if (board !== this.board) this.board.element.replaceWith(board.element);
    this.board = board;
    board.draw();
    return board.isDrawn ? (board.stage ?? this.player.stage) : null;
  }
}
