// @ts-check
// The player of a whole table: one of four explanations, beside the tree and the loss curve.

import { Colours } from "../colours.js";
import { Diagram } from "../diagram.js";
import { button, changed, element, fillMenu, menu, setText } from "../dom.js";
import { LossPanel } from "../loss.js";
import { percent, whole } from "../numbers.js";
import { Playback } from "../playback.js";
import { Transport } from "../transport.js";
import { valueText } from "./columns.js";
import { EffectsPanel } from "./effects.js";
import { GainsPanel } from "./gains.js";
import { TableModel } from "./model.js";
import { PairPanel } from "./pair.js";
import { RowPanel } from "./row.js";
import { question, ruleOf } from "./rules.js";

/** By their names in links. */
const TABS = {
  effects: ["Each column", "What each column does to the prediction."],
  gains: ["Overfitting", "What each column's splits gain, on training rows and on held-out rows."],
  row: ["One row", "How one row's prediction comes about, and what if its values were different."],
  pair: ["Two columns", "What two columns do together."],
};

/** @type {string | null} The table that the link's row and pair belong to. */
let shownLast = null;

/** @param {any} message */
function readRun(message) {
  const { isRegression, columns, units, targetRange } = message;
  const prefix = ["generated", "drawn"].includes(message.source) ? "class " : "";
  return {
    ...message,
    model: new TableModel(message.model, isRegression),
    columns: columns.map((/** @type {object} */ each, /** @type {number} */ i) => ({
      ...each,
      unit: units[i],
    })),
    classes: message.classes.map((/** @type {any} */ each) => ({
      ...each,
      title: prefix + each.name,
    })),
    isMulticlass: message.classes.length > 2,
    lossName: isRegression ? "mean squared error" : "log-loss",
    otherLosses: [],
    scale: {
      middle: (targetRange[0] + targetRange[1]) / 2,
      reach: (targetRange[1] - targetRange[0]) / 2 || 1,
    },
  };
}

export class TablePlayer extends Playback {
  #runs = 0;
  /** @type {any} */
  colours = null;
  /** @type {(name: string, value: unknown) => void} Tells the page, which then runs again. */
  send = () => {};

  /** @param {ShadowRoot} root */
  constructor(root) {
    super();
    this.transport = new Transport(this);
    this.notes = element("p.notes", { role: "status" });
    this.panels = {
      effects: new EffectsPanel(this),
      gains: new GainsPanel(this),
      row: new RowPanel(this),
      pair: new PairPanel(this),
    };
    this.tabs = Object.entries(TABS).map(([panel, [title, help]]) =>
      Object.assign(
        button(title, help, () => this.set({ panel })),
        { name: panel },
      ),
    );
    const help =
      "Each class has its own trees and its own score; this picks the one that is shown.";
    this.classMenu = menu("Class", help, (/** @type {string} */ k) =>
      this.set({ tree_of: Number(k) }),
    );
    this.diagram = new Diagram(this, { question, ruleOf, narrowest: 46, widest: 170 });
    this.treeTitle = element("h2");
    this.diagram.element.prepend(element("div.tools", {}, this.treeTitle));
    this.loss = new LossPanel(this);

    const tabs = element("div.tabs", { role: "group", ariaLabel: "Explanation" }, ...this.tabs);
    const panels = Object.values(this.panels).map((panel) => panel.element);
    const views = element(
      "section.views",
      {},
      element("div.tools", {}, tabs, this.classMenu),
      ...panels,
    );
    const board = element("div.board", {}, views, this.diagram.element, this.loss.element);
    this.element = element("div.player.table", {}, this.transport.element, this.notes, board);
    root.append(this.element);
    this.on(this.address, "move", () => {
      this.transport.pause();
      this.glance(null);
    });
  }

  close() {
    super.close();
    this.transport.pause();
  }

  /** @param {any} message */
  load(message) {
    const style = getComputedStyle(this.element);
    const [paper, ink] = ["background", "text"].map((name) =>
      style.getPropertyValue(`--st-${name}-color`),
    );
    if (!changed(this, message, paper, ink)) return;
    this.run = readRun(message);
    this.colours = new Colours(message.palette, paper, ink);
    const isOther = shownLast !== null && shownLast !== message.digest;
    if (isOther && !this.address.isExact) this.set({ row: null, pair: null, tree_of: 0 });
    shownLast = message.digest;
    this.lit = this.preview = null;
    this.#runs++;
    this.redraw();
  }

  /** @returns {keyof typeof TABS} */
  get panel() {
    const { panel } = this.view;
    return Object.hasOwn(TABS, panel) && (panel !== "row" || this.hasRows) ? panel : "effects";
  }

  /** A saved page has only the answers that it was saved with. */
  get canAsk() {
    return !this.run.portable || Boolean(this.run.portable.canAsk);
  }

  get hasRows() {
    return this.run.portable?.hasRows ?? true;
  }

  get canConstrain() {
    return Boolean(this.run.rules) && !this.run.portable;
  }

  /** The loss curve compares with the model that lacks the visitor's constraints. */
  get pinned() {
    return this.run.free;
  }

  /** The leaf of the current tree that the explained row falls in. */
  get followed() {
    const { value } = this.panels.row.answer;
    if (this.panel !== "row" || this.tree === null || value?.model !== this.run.model) return null;
    return this.run.model.starts[this.tree] + value.leaves[this.tree];
  }

  /** Of the rows that are drawn as dots. Only its owner can say what an imported model has not seen. */
  get rowName() {
    return (
      { training: "training row", unknown: "row" }[/** @type {string} */ (this.run.standing)] ??
      "held-out row"
    );
  }

  // A model that was fitted elsewhere opens as it is.
  get chosenStage() {
    return this.view.stage === null && !this.run.rules ? this.lastStage : super.chosenStage;
  }

  /** What a higher score stands for. */
  get aim() {
    const { isRegression, targetName, classes, isMulticlass } = this.run;
    return isRegression ? targetName : `${targetName} = ${classes[isMulticlass ? this.k : 1].name}`;
  }

  /** What scores are counted in. */
  get scoreName() {
    const { isRegression, isMulticlass, targetName, targetUnit } = this.run;
    const { output } = this.run.model.part;
    if (output === "log_value") return `log of ${targetName}`;
    if (output === "probability") return "probability";
    if (isRegression) return targetUnit ? `${targetName} (${targetUnit})` : targetName;
    return isMulticlass ? "score" : "log-odds";
  }

  /** The paints for less and for more. @returns {number[]} */
  get paints() {
    return this.colours.pair(this.run, this.k);
  }

  /** An amount of the target, or a probability. @param {number} value */
  predictionText(value) {
    const { isRegression, targetRange, targetUnit } = this.run;
    if (!isRegression)
      return value < 0.0005 ? "under 0.1%" : value > 0.9995 ? "over 99.9%" : percent(value);
    const [low, high] = targetRange;
    const target = { low, high: high > low ? high : low + 1, unit: targetUnit, categories: [] };
    return valueText(/** @type {any} */ (target), value);
  }

  /** @param {Record<number, "out" | "up" | "down" | null>} changes Each column's new rule. */
  constrain(changes) {
    this.send("constraints", changes);
  }

  /** @param {number} row @param {number} target Its class, whose score is then the one shown. */
  explain(row, target) {
    this.set({ panel: "row", row, tree_of: this.run.isMulticlass ? target : 0 });
  }

  drawPanels() {
    const { run, stage, panel, k } = this;
    setText(this.notes, run.notes.join(" "));
    this.transport.draw();
    for (const tab of this.tabs) {
      tab.ariaPressed = String(tab.name === panel);
      tab.hidden = tab.name === "row" && !this.hasRows;
    }
    this.classMenu.hidden = !run.isMulticlass;
    fillMenu(
      this.classMenu,
      run.classes.map((/** @type {any} */ each, /** @type {number} */ i) => [i, each.title]),
      k,
    );
    for (const [name, each] of Object.entries(this.panels)) each.element.hidden = name !== panel;
    this.panels[panel].draw();
    const ofClass = run.isMulticlass ? `, for ${run.classes[k].title}` : "";
    setText(this.treeTitle, stage ? `Tree ${whole(stage)}${ofClass}` : "No tree yet");
    this.diagram.draw();
    this.loss.draw();
    if (this.diagram.width) Object.assign(this.element.dataset, { stage, run: this.#runs });
  }
}
