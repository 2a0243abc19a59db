// @ts-check
// One model among its rivals: its name, its picture, its measures and its settings.

import { button, changed, element, setText } from "../dom.js";
import { mistakes, residuals, shownDots } from "../dots.js";
import { key } from "../legend.js";
import { counted, percent, short, steady, whole } from "../numbers.js";
import { ModelPanel } from "../picture.js";
import { KnobControl } from "./knob.js";
import { Seat } from "./seat.js";

export class Card {
  /** @param {import("./rivals.js").Rivals} rivals @param {import("./rivals.js").Entrant} entrant */
  constructor(rivals, entrant) {
    const { player } = rivals;
    const { name, title, colour, knobs } = entrant;
    this.rivals = rivals;
    this.entrant = entrant;
    this.seat = new Seat(player);
    this.picture = new ModelPanel(this.seat);
    this.picture.plot.canvas.ariaLabel = `${title} at this stage`;
    this.count = element("span.trees");
    this.open = button("Open", "See its trees, one by one.", () =>
      player.set(name === "boosting" ? { layout: "boosting" } : { opened: name }),
    );
    this.open.ariaLabel = `Open ${title}`;
    this.status = element("span");
    this.retry = button("Try again", "Fit it afresh.", () => rivals.retry(entrant));
    this.notice = element("p.notice", { role: "status" }, this.status, this.retry);
    this.picture.plot.area.append(this.notice);
    this.loss = element("output.loss", { ariaLive: "off" });
    this.error = element("output.error", { ariaLive: "off" });
    this.knobs = knobs.map((knob) => new KnobControl(player, knob, title));
    this.remark = element("p.caption");
    const heading = element("h2", {}, key("line", colour, title), this.count);
    this.element = element(
      "section.card",
      { ariaLabel: title, "data-name": name },
      element("div.tools", {}, heading, this.open),
      this.picture.plot.element,
      element("p.measures", {}, this.loss, this.error),
      element("div.knobs", {}, ...this.knobs.map((knob) => knob.element), this.remark),
    );
  }

  draw() {
    const { seat, entrant } = this;
    const { model, refusal, isDue = false } = this.rivals.fitOf(entrant);
    seat.take(model);
    this.picture.draw();
    for (const knob of this.knobs) knob.draw(model, isDue);
    const isShut = entrant.name === "boosting" && seat.player.layouts.isFixed;
    this.open.hidden = !model?.stages || seat.view.opened === entrant.name || isShut;
    this.element.ariaBusy = isDue;
    this.notice.hidden = !isDue && !refusal;
    this.retry.hidden = isDue;
    const wait = seat.player.isTrial ? "Waits until you let go" : "Fitting…";
    setText(this.status, isDue ? wait : (refusal ?? ""));
    if (changed(this, seat.run, seat.stage)) this.#describe();
  }

  #describe() {
    const { run, stage, player } = this.seat;
    const { model } = run;
    const isFinished = stage > 1 && stage === model.stages && model !== player.run.model;
    const unit = this.entrant.name === "boosting" && run.isMulticlass ? "stage" : "tree";
    const count = `${isFinished ? "all " : ""}${counted(stage, unit)}`;
    setText(this.count, model?.stages && this.entrant.name !== "tree" ? count : "");
    setText(this.remark, model ? this.#remarks().join(" ") : "");
    const name = run.isRegression ? "MSE" : "loss";
    setText(this.loss, model ? `Test ${name} ${steady(model.loss.test[stage])}` : "");
    setText(this.error, model ? this.#testError() : "");
  }

  #testError() {
    const { run, stage } = this.seat;
    if (changed(this.error, run.dots)) this.tests = shownDots(run, "test");
    const perDot = run.isRegression ? residuals(run, stage) : mistakes(run, stage);
    const tests = this.tests ?? new Uint32Array();
    const mean = tests.reduce((sum, dot) => sum + Math.abs(perDot[dot]), 0) / (tests.length || 1);
    return run.isRegression ? `off by ${short(mean, 2)}` : `${percent(mean)} wrong`;
  }

  #remarks() {
    const { model, settings } = this.seat.run;
    if (this.entrant.name === "boosting")
      return [`Depth ${settings["Tree depth"]}, learning rate ${settings["Learning rate"]}.`];
    return [
      model.sampled && `Learned from ${whole(model.sampled)} of the training points.`,
      !model.isConverged && "Its solver was stopped before it settled.",
    ].filter(Boolean);
  }
}
