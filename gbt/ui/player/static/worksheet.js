// One point's stage worked out in its own numbers, and its path over all the stages.

import { placeLabel } from "./axis.js";
import { ruleOf } from "./diagram.js";
import { button, changed, element, setText } from "./dom.js";
import { predictionOf } from "./leaves.js";
import { key } from "./legend.js";
import { counted, percent, roundTicks, short, signed, whole } from "./numbers.js";
import { StagePlot } from "./stages.js";

const DIGITS = 4;
// How many other classes are named, the likeliest first.
const MOST_OTHERS = 2;
const POINT_NAMES = { training: "Training point", "held out": "Test point", unknown: "Point" };

export class Worksheet {
  constructor(player) {
    this.player = player;
    this.plot = new StagePlot("The point's prediction at every stage", player);
    this.heading = element("h2");
    this.steps = element("dl.steps");
    this.caption = element("p.caption");
    const close = button("Close", "Stop following this point.", () => player.set({ point: null }));
    const sums = element(
      "div.sums",
      {},
      element("div.tools", {}, this.heading, close),
      this.steps,
      this.caption,
    );
    this.element = element(
      "section.worksheet",
      { ariaLabel: "The chosen point", hidden: true },
      sums,
      this.plot.element,
    );
  }

  draw() {
    const { plot, player } = this;
    const { run, dot, stage, k, colours } = player;
    const { model } = run;
    this.element.hidden = dot === null;
    if (dot === null) return;
    if (changed(this.heading, run, dot)) {
      this.scores = model.path(model.ranksOfDot(dot));
      this.predictions = model.predictions(this.scores);
      this.heading.replaceChildren(this.#title());
    }
    if (changed(this.steps, run, dot, stage, k)) this.#workOut();
    if (!plot.width || !plot.height) return;
    if (changed(plot, run, dot, k, plot.size)) this.#drawPath();
    plot.drawCursor([[this.up(this.predictions[stage * model.outputs + k]), colours.ink]]);
  }

  // What the shown tree aims at for this point: its number, or 1 if it has the tree's class.
  get #aim() {
    const { run, dot, k } = this.player;
    const target = run.dots.target[dot];
    return run.isMulticlass ? Number(target === k) : target;
  }

  get #predicted() {
    const { run, k } = this.player;
    return run.isRegression ? run.targetName : `P(${run.classes[run.isMulticlass ? k : 1].name})`;
  }

  #title() {
    const { run, dot, colours } = this.player;
    const { x, y, target, isTest } = run.dots;
    const place = run.model.sides.map((_, side) => placeLabel(run.axes[side], [x, y][side][dot]));
    const entry = run.isRegression ? null : run.classes[target[dot]];
    const label = entry
      ? `class ${entry.name}`
      : `${run.targetName} = ${short(target[dot], DIGITS)}`;
    const colour = colours.solid(entry ? colours.paintOf(entry) : 0);
    const name = POINT_NAMES[run.standing ?? (isTest[dot] ? "held out" : "training")];
    return key("dot", colour, `${name} at ${place.join(", ")}, ${label}`);
  }

  #workOut() {
    const { run, dot, stage, tree, k } = this.player;
    const { model, isRegression } = run;
    const at = (values, when) => values[when * model.outputs + k];
    const number = (value) => short(value, DIGITS);
    const before = Math.max(stage - 1, 0);
    const link = isRegression ? "exp" : run.isMulticlass ? "softmax" : "sigmoid";
    const residual = this.#aim - at(this.predictions, before);
    const outcome = isRegression ? "prediction" : "probability";
    const hasLink = ["log_odds", "log_value"].includes(model.output);
    const score = hasLink || !model.isMean ? "score" : outcome;
    const steps = [
      [score, number(at(this.scores, before)), before ? `stage ${whole(before)}` : "the start"],
      hasLink && [outcome, number(at(this.predictions, before)), link],
      [
        "residual",
        signed(residual, DIGITS),
        `${number(this.#aim)} − ${isRegression ? (hasLink ? outcome : score) : "p"}`,
      ],
    ];
    let sentence = "No tree has been added yet: step forward to see the first one move this point.";
    if (tree !== null) {
      const leaf = model.leafHolding(tree, model.ranksOfDot(dot));
      const [value, rows] = [model.value[leaf], model.rows[leaf]];
      steps.push(
        model.hasShares
          ? ["its leaf", percent(rows), "of the weight"]
          : ["its leaf", counted(rows, "row"), "in training"],
        ["leaf value", model.isAverage ? number(predictionOf(run, tree, leaf)) : signed(value, DIGITS), `tree ${whole(stage)}`],
        (model.rate !== 1 || !run.isImported) && ["shrinkage", signed(model.rate * value, DIGITS), `× ${model.rate}`],
        [`new ${score}`, number(at(this.scores, stage)), model.isMean ? "the mean" : "the sum"],
        hasLink && [`new ${outcome}`, number(at(this.predictions, stage)), link],
      );
      const isCloser = Math.abs(this.#aim - at(this.predictions, stage)) <= Math.abs(residual);
      const unseen = run.dots.isTest[dot] ? " Trees never see test points." : "";
      sentence = `Its leaf: ${ruleOf(run, leaf)}. This stage moves it ${isCloser ? "towards" : "away from"} its target.${unseen}`;
      if (run.isMulticlass && hasLink) sentence += ` ${this.#otherTrees()}`;
    }
    const cell = ([name, value, how]) =>
      element(
        "div",
        {},
        element("dt", {}, name),
        element("dd", {}, element("b", {}, value), element("small", {}, how)),
      );
    this.steps.replaceChildren(...steps.filter(Boolean).map(cell));
    setText(this.caption, sentence);
  }

  // With three or more classes, a probability depends on every class's tree.
  #otherTrees() {
    const { run, stage, k } = this.player;
    const at = (values, when, c) => values[when * run.model.outputs + c];
    const change = (values, c) => at(values, stage, c) - at(values, stage - 1, c);
    const others = [...run.classes.keys()].filter((c) => c !== k);
    others.sort((a, b) => at(this.predictions, stage, b) - at(this.predictions, stage, a));
    const moves = others
      .slice(0, MOST_OTHERS)
      .map((c) => `${run.classes[c].title} by ${signed(change(this.scores, c), 2)}`);
    if (others.length > MOST_OTHERS) moves.push("…");
    const [score, chance] = [this.scores, this.predictions].map((values) => change(values, k));
    const way = (amount) => (amount > 0 ? "rises" : "falls");
    const twist =
      score * chance < 0 ? `, so this probability ${way(chance)} though its score ${way(score)}` : "";
    return `The other classes' trees move their scores too (${moves.join(", ")}). Softmax compares the scores${twist}.`;
  }

  #drawPath() {
    const { plot } = this;
    const { run, k, colours } = this.player;
    const { outputs, stages } = run.model;
    const path = this.predictions.filter((_, i) => i % outputs === k);
    const [low, high] = run.isRegression
      ? [Math.min(...path, this.#aim), Math.max(...path, this.#aim)]
      : [0, 1];
    const margin = 0.08 * (high - low || 1);
    this.up = (value) => (value - low + margin) / (high - low + 2 * margin);
    plot.last = stages;
    plot.label(plot.stageScale, {
      title: this.#predicted,
      ticks: roundTicks(low - margin, high + margin, 2.5),
    });
    plot.begin();
    plot.segment([0, this.up(this.#aim)], [1, this.up(this.#aim)], colours.truth, 1.5, [2, 3]);
    const colour = run.isRegression
      ? colours.lineOf(run.loss)
      : colours.solid(colours.pair(run, k)[1]);
    plot.curve(path, this.up, colour, 2);
    plot.keepBackdrop();
  }
}
