// @ts-check
// The layout inside one tree. Python works out each node, and all panels draw its latest answer.

import { button, changed, element, fillMenu, menu, setText } from "../dom.js";
import { clamp, whole } from "../numbers.js";
import { Questions } from "../questions.js";
import { unpack } from "../run.js";
import { WHOLE, windowAt } from "../view.js";
import { Formula } from "./formula.js";
import { GainPlot } from "./gains.js";
import { Growth } from "./growth.js";
import { NodePicture } from "./node.js";
import { stepWords } from "./verdict.js";

const RETRY_MS = 400;
const ZOOM_MARGIN = 1.15;

/** @typedef {{ column: number, at: number }} Choice One of a node's thresholds. */

export default class Inside {
  /** @type {any} What inside.py has answered, with the `run` that was on screen then. */
  answer = null;
  /** @type {Choice | null} The threshold under the pointer. */
  pointed = null;
  #questions = { settled: new Questions("inside"), tried: new Questions("inside-tried") };
  #asked = 0;
  #answered = 0;
  #failures = 0;

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    this.heading = element("h2");
    const help = "Each stage adds one tree for each class; this picks the one that is shown.";
    this.classMenu = menu("Tree of class", help, (/** @type {string} */ k) =>
      player.set({ tree_of: Number(k) }),
    );
    this.slider = element("input", {
      type: "range",
      min: 0,
      ariaLabel: "Split",
      title: "Go through this tree's splits, and then its leaves.",
      oninput: () => this.goTo(this.slider.valueAsNumber),
      // Elsewhere in the player the arrow keys change the stage.
      onkeydown: (/** @type {Event} */ event) => event.stopPropagation(),
    });
    this.back = button("← Back", "Go to the step before.", () => this.goTo(this.#step - 1));
    this.next = button("Next →", "Make this cut, and go on.", () => this.goTo(this.#step + 1));
    this.count = element("span.count");
    this.zoom = button("Zoom", "Fill the picture with this node, or show everything.", () =>
      this.#toggleZoom(),
    );
    const stepper = element("div.stepper", {}, this.back, this.next, this.slider, this.count);
    const bar = element("div.tools.bar", {}, this.heading, this.classMenu, stepper, this.zoom);
    this.picture = new NodePicture(this);
    this.gains = [0, 1].map((column) => new GainPlot(this, column));
    this.caption = element("p.caption");
    const plots = [...this.gains, this.picture].map(({ plot }) => plot.element);
    const search = element("section.search", {}, ...plots, this.picture.legend, this.caption);
    const [formula, growth] = [new Formula(this), new Growth(this)];
    this.panels = [this.picture, ...this.gains, formula, growth];
    this.element = element("div.inside", {}, bar, search, formula.element, growth.element);
  }

  get isDrawn() {
    return this.picture.plot.width > 0 && this.answer !== null;
  }

  // An answer may be a few frames behind the slider.
  get stage() {
    return this.answer.isNext ? 0 : this.answer.stage;
  }

  /** @returns {any[]} The splits in their order, and then the leaves. */
  get nodes() {
    return this.answer.trees[this.answer.order].nodes;
  }

  get node() {
    return this.nodes[this.answer.step];
  }

  get splits() {
    return (this.nodes.length - 1) / 2;
  }

  /** @returns {Choice | null} */
  get inHand() {
    return this.pointed ?? this.answer.search.winner;
  }

  get #step() {
    return Math.min(this.player.view.split, this.answer ? this.nodes.length - 1 : 0);
  }

  /** @param {number} step @param {string} [growth] */
  goTo(step, growth = this.player.view.growth) {
    const last = this.answer?.trees[growth ?? this.answer.order].nodes.length - 1 || 0;
    this.player.set({ split: clamp(step, 0, last), growth });
  }

  /** @param {Choice | null} choice */
  point(choice) {
    this.pointed = choice;
    this.player.redraw();
  }

  #toggleZoom() {
    if (!this.answer || this.player.view.zoom !== WHOLE) return this.player.set({ zoom: WHOLE });
    const [left, right, bottom, top] = this.node.box;
    const height = this.answer.search.columns.length > 1 ? top - bottom : 0;
    const span = ZOOM_MARGIN * Math.max(right - left, height);
    this.player.set({ zoom: windowAt((left + right - span) / 2, (bottom + top - span) / 2, span) });
  }

  async #ask() {
    const { run, stage, k, view, isTrial } = this.player;
    const number = ++this.#asked;
    const question = { about: run.layouts.points, stage, k, split: view.split, growth: view.growth };
    const reply = await this.#questions[isTrial ? "tried" : "settled"].ask(question);
    if (!reply || number < this.#answered) return;
    const answer = reply.bytes ? unpack(reply.bytes) : {};
    if (answer.search) {
      this.answer = { ...answer, run, isNext: stage === 0 };
      this.#answered = number;
      this.pointed = null;
    } else if (number === this.#asked && this.player.element.isConnected) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      this.#failures++;
    }
    this.player.redraw();
  }

  draw() {
    const { run, stage, k, view, isTrial } = this.player;
    if (changed(this, run, stage, k, view.split, view.growth, isTrial, this.#failures)) this.#ask();
    this.element.ariaBusy = this.#answered < this.#asked;
    this.element.classList.toggle("blank", !this.answer);
    if (!this.answer) return;
    this.#drawBar();
    for (const panel of this.panels) panel.draw();
    if (changed(this.caption, this.answer)) setText(this.caption, stepWords(this));
  }

  #drawBar() {
    const { answer, splits, nodes } = this;
    const { run, stage, step, k, isNext } = answer;
    const classes = run.classes.map((/** @type {any} */ each, /** @type {number} */ i) => [i, each.title]);
    setText(this.heading, `Tree ${whole(stage)}${isNext ? ", still to be added" : ""}`);
    this.classMenu.hidden = !run.isMulticlass;
    fillMenu(this.classMenu, classes, this.player.k);
    this.slider.max = nodes.length - 1;
    this.slider.value = this.#step;
    const [noun, number, of] = step < splits ? ["Split", step, splits] : ["Leaf", step - splits, splits + 1];
    setText(this.count, (this.slider.ariaValueText = `${noun} ${number + 1} of ${of}`));
    this.back.ariaDisabled = this.#step === 0;
    this.next.ariaDisabled = this.#step === nodes.length - 1;
    this.zoom.ariaPressed = this.player.view.zoom !== WHOLE;
    this.element.classList.toggle("flat", answer.search.columns.length === 1);
    Object.assign(this.element.dataset, { tree: `${stage} ${k}`, step, order: answer.order });
  }
}
