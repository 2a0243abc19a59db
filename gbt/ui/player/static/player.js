// The player's state, and the panels that are redrawn from it together, once a frame.

import { Colours } from "./colours.js";
import { changed, element } from "./dom.js";
import { Diagram } from "./diagram.js";
import { Easel } from "./easel.js";
import { Layouts } from "./layouts.js";
import { LossPanel } from "./loss.js";
import { ModelPanel } from "./picture.js";
import { pin } from "./pin.js";
import { Playback } from "./playback.js";
import { readRun } from "./run.js";
import { Strip } from "./strip.js";
import { Transport } from "./transport.js";
import { TreePanel } from "./tree.js";
import { readView, WHOLE } from "./view.js";
import { Worksheet } from "./worksheet.js";

const EARLY_STAGES = 10;
// Early enough that, at the usual rate, even two clean strokes still leave its tree a split.
const DRAWING_STAGE = 60;
const shownLast = { axes: null, data: null };

export class Player extends Playback {
  #runs = 0;
  #message = null;
  // The view of a page that sets its own scene, which the address knows nothing of.
  #ownView = null;

  constructor(root) {
    super();
    this.easel = new Easel(this);
    this.transport = new Transport(this);
    this.notes = element("p.notes", { role: "status" });
    const kinds = [ModelPanel, TreePanel, Diagram, LossPanel, Worksheet, Strip];
    this.panels = kinds.map((Panel) => new Panel(this));
    this.worksheet = this.panels[kinds.indexOf(Worksheet)];
    const parts = [this.transport.element, this.easel.element, this.notes];
    const board = element("div.board", {}, ...this.panels.map((panel) => panel.element));
    this.layouts = new Layouts(this, this.#firstLayout(board));
    this.transport.element.prepend(this.layouts.element);
    this.element = element("div.player", {}, ...parts, board);
    root.append(this.element);

    this.on(this.address, "move", () => {
      this.transport.pause();
      this.glance(null);
    });
    this.on(pin, "change", () => this.redraw());
  }

  #firstLayout(board) {
    const { panels } = this;
    return {
      element: board,
      draw: () => {
        for (const panel of this.run.model ? panels : panels.slice(0, 1)) panel.draw();
      },
      get isDrawn() {
        return panels[0].plot.width > 0;
      },
    };
  }

  close() {
    super.close();
    this.transport.pause();
  }

  // Streamlit passes the message again whenever the page runs, mostly unchanged.
  load(message) {
    const style = getComputedStyle(this.element);
    const theme = ["background", "text"].map((name) =>
      style.getPropertyValue(`--st-${name}-color`),
    );
    const isSame = message === this.#message;
    if (changed(this, ...theme) || !isSame) this.#show(readRun(message), theme, !isSame);
    this.#message = message;
    this.easel.load(this.run);
    this.redraw();
  }

  #show(run, theme, isNew) {
    this.colours = new Colours(run.palette, ...theme);
    const scene = new URLSearchParams(run.scene).toString();
    if (changed(this.layouts.element, scene)) {
      this.#ownView = scene ? readView(scene) : null;
      this.transport.pause();
      this.run = null;
    }
    const isRefit = isNew && this.run !== null;
    // The opening stage survives a refit like any other, and must then be in the link. One at
    // either end only says that the old settings were poor, so it gives way to the new best.
    const before = this.run?.model ? this.chosenStage : 0;
    const isKept = before >= EARLY_STAGES && before < this.lastStage;
    this.run = run;
    const changes = this.#stale(run);
    if (isRefit && run.followsLast) changes.stage = this.lastStage;
    // The best stage of the first few strokes would say nothing about the finished drawing.
    else if (run.source === "drawn" && this.easel.isOpen)
      changes.stage = this.view.stage ?? DRAWING_STAGE;
    else if (isKept && !run.isImported && before !== this.chosenStage) changes.stage = this.view.stage ?? before;
    this.set(this.address.isExact ? {} : changes);
    this.lit = this.preview = null;
    this.#runs++;
  }

  // A zoom means nothing on other axes, nor a point's number in other data.
  #stale({ axes, name, rows, source }) {
    const now = { axes: JSON.stringify(axes.map((axis) => axis.name)), data: `${name} ${rows}` };
    const differs = (what) => shownLast[what] !== null && shownLast[what] !== now[what];
    const changes = {};
    if (differs("axes")) changes.zoom = WHOLE;
    if (differs("data") && source !== "drawn") changes.point = null;
    Object.assign(shownLast, now);
    return changes;
  }

  get view() {
    return this.#ownView ?? super.view;
  }

  set(choices) {
    if (!this.#ownView) return super.set(choices);
    Object.assign(this.#ownView, choices);
    this.redraw();
  }

  // A model that was fitted elsewhere opens as it is.
  get chosenStage() {
    return this.view.stage === null && this.run.isImported ? this.lastStage : super.chosenStage;
  }

  get dot() {
    const { point } = this.view;
    return this.run.model && point !== null && point < this.run.dots.x.length ? point : null;
  }

  // The leaf of the current tree that the chosen point falls in.
  get followed() {
    const { run, tree, dot } = this;
    return dot === null || tree === null ? null : run.model.leafHolding(tree, run.model.ranksOfDot(dot));
  }

  // While drawing, a new point must not vanish for being held out.
  get show() {
    if (this.run.standing && this.view.show !== "none") return "train";
    return this.easel.isOpen ? "all" : this.view.show;
  }

  // Losses of different kinds cannot share an axis.
  get pinned() {
    return pin.run?.lossName === this.run.lossName && !this.run.isImported ? pin.run : null;
  }

  togglePin() {
    const isPinning = !this.pinned;
    if (isPinning && pin.run) this.transport.say("This takes the place of the run pinned before.");
    pin.run = isPinning ? this.run : null;
    this.send("pin", isPinning);
    this.set(!isPinning && this.view.view === "pinned" ? { view: "probability" } : {});
  }

  // Scrolls no further than it takes to see all of a panel, which has its size once it is drawn.
  reveal(panel) {
    this.draw();
    const isCalm = matchMedia("(prefers-reduced-motion)").matches;
    panel.element.scrollIntoView({ block: "nearest", behavior: isCalm ? "instant" : "smooth" });
  }

  drawPanels() {
    const { run } = this;
    if (changed(this.notes, run)) {
      this.notes.textContent = run.notes.join(" ");
      this.element.classList.toggle("curve", run.isCurve);
      this.element.classList.toggle("unfitted", !run.model);
    }
    this.transport.draw();
    this.transport.pin.hidden = this.layouts.isFixed || run.isImported || Boolean(run.portable);
    this.easel.draw();
    const stage = this.layouts.draw();
    if (stage !== null) Object.assign(this.element.dataset, { stage, run: this.#runs });
  }
}
