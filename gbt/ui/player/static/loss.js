// Train and test loss over the stages, with the best stage, the floor and a pinned run.

import { changed, element, setText } from "./dom.js";
import { key } from "./legend.js";
import { brief, roundTicks, steady, whole } from "./numbers.js";
import { StagePlot } from "./stages.js";

const PARTS = ["train", "test"];
// A loss that falls by more than this factor is shown on a logarithmic scale, down to a point.
const LOG_RATIO = 50;
const DEEPEST_RATIO = 1e8;
const MEANINGS = {
  train: "The loss on the points that the trees learn from; lower is better.",
  test: "The loss on points that were kept out of training; lower is better.",
  floor: "The test loss of the truth itself, the best that a model can hope for, but for luck.",
};

// Where a run has a `standing`, its rows are one part, whose loss is both "train" and "test".
const ROWS = { training: "training rows", "held out": "held-out rows", unknown: "these rows" };
const partsOf = (run) => (run.standing ? ["test"] : PARTS);

const explained = (name, node) => Object.assign(node, { title: MEANINGS[name] });

function lossScale(values, canBeLog, count) {
  const high = Math.max(...values);
  const low = Math.min(...values);
  if (canBeLog && high > LOG_RATIO * low) {
    const [from, to] = [
      Math.log10(Math.max(low, high / DEEPEST_RATIO)) - 0.1,
      Math.log10(high) + 0.1,
    ];
    const ticks = roundTicks(from, to, count, 1).map(([at]) => [
      at,
      brief(10 ** Math.round(from + at * (to - from))),
    ]);
    return { up: (value) => Math.max((Math.log10(value) - from) / (to - from), 0), ticks };
  }
  const margin = 0.06 * (high - low || high || 1);
  const [from, to] = [low - margin, high + margin];
  return { up: (value) => (value - from) / (to - from), ticks: roundTicks(from, to, count) };
}

export class LossPanel {
  constructor(player) {
    this.player = player;
    this.plot = new StagePlot("Train and test loss at every stage", player);
    this.figures = {
      train: element("output.train"),
      test: element("output.test"),
      pinned: element("output.pinned"),
    };
    for (const output of Object.values(this.figures)) output.ariaLive = "off";
    this.legend = element("div.legend");
    this.caption = element("p.caption");
    const tools = element("div.tools", {}, element("h2", {}, "Loss"), this.legend);
    this.element = element("section.loss", {}, tools, this.plot.element, this.caption);
  }

  // Beside other losses, the test curve takes its own loss's colour, as it has in the picture.
  #colour(part) {
    const { run, colours } = this.player;
    if (run.standing === "training") return colours.train;
    return part === "test" && run.otherLosses.length ? colours.lineOf(run.loss) : colours[part];
  }

  draw() {
    const { run, stage, pinned } = this.player;
    const { loss } = run.model;
    if (!this.plot.width || !this.plot.height) return;
    if (changed(this, run, pinned, this.plot.size)) this.#drawCurves();
    this.plot.drawCursor(partsOf(run).map((part) => [this.up(loss[part][stage]), this.#colour(part)]));
    for (const part of PARTS) setText(this.figures[part], steady(loss[part][stage]));
    if (!pinned) return;
    const { stages, loss: theirs } = pinned.model;
    const end = stage > stages ? ` at its last stage, ${whole(stages)}` : "";
    setText(this.figures.pinned, steady(theirs.test[Math.min(stage, stages)]) + end);
  }

  #drawCurves() {
    const { plot, figures } = this;
    const { run, colours, pinned } = this.player;
    const runs = pinned ? [pinned, run] : [run];
    const values = runs.flatMap(({ model }) => PARTS.flatMap((part) => [...model.loss[part]]));
    for (const { model } of run.otherLosses) values.push(...model.loss.test);
    if (run.floor) values.push(run.floor);
    const { up, ticks } = lossScale(values, run.isRegression, Math.max(plot.height / 40, 4));
    this.up = up;
    plot.last = Math.max(...runs.map(({ model }) => model.stages));
    plot.label(plot.stageScale, { title: run.isRegression ? "MSE" : run.lossName, ticks });
    plot.begin();
    if (run.floor) plot.segment([0, up(run.floor)], [1, up(run.floor)], colours.truth, 1.5, [2, 3]);
    for (const part of pinned ? PARTS : [])
      plot.curve(pinned.model.loss[part], up, colours[part], 1.5, [5, 4]);
    for (const { name, model } of run.otherLosses)
      plot.curve(model.loss.test, up, colours.lineOf(name), 1.5);
    for (const part of partsOf(run)) plot.curve(run.model.loss[part], up, this.#colour(part), 2.25);
    const { best } = run.model;
    const stroke = this.#colour("test");
    plot.circle(best / plot.last, up(run.model.loss.test[best]), 6, { stroke });
    plot.keepBackdrop();
    const rows = ROWS[run.standing];
    plot.canvas.ariaLabel = `${rows ? `The loss on ${rows}` : "Train and test loss"} at every stage`;
    if (rows) {
      this.legend.replaceChildren(key("line", stroke, `${rows} `, figures.test));
      this.caption.textContent = course(run);
      return;
    }
    const keyOf = (part, name = part) =>
      explained(part, key("line", this.#colour(part), `${name} `, figures[part]));
    this.legend.replaceChildren(
      keyOf("train"),
      ...(run.otherLosses.length ? ["test:", keyOf("test", run.settings.Loss)] : [keyOf("test")]),
      ...run.otherLosses.map(({ name, title }) => key("line", colours.lineOf(name), title)),
      ...(pinned ? [key("dashed", colours.test, `${pinned.title ?? "pinned"} `, figures.pinned)] : []),
      ...(run.floor
        ? [explained("floor", key("dotted", colours.truth, `floor ${steady(run.floor)}`))]
        : []),
    );
    this.caption.textContent = pinned ? (pinned.words ?? comparison(run, pinned)) : verdict(run);
  }
}

function lowest({ model }) {
  return `${steady(model.loss.test[model.best])} at stage ${whole(model.best)}`;
}

function course(run) {
  const { loss, best, stages } = run.model;
  const end = `On ${ROWS[run.standing]} the loss ends at ${steady(loss.test[stages])}`;
  return best === stages ? `${end}, its lowest.` : `${end}; it is lowest, ${lowest(run)}.`;
}

function verdict(run) {
  const { loss, best, outlook } = run.model;
  if (run.otherLosses.length) {
    const all = [{ title: run.settings.Loss, model: run.model }, ...run.otherLosses];
    return `Lowest test loss: ${all.map(({ title, model }) => `${title} ${steady(model.loss.test[model.best])}`).join(", ")}.`;
  }
  const luck = run.floor && loss.test[best] < run.floor ? " (below the floor by luck)" : "";
  return `Test loss is lowest, ${lowest(run)}${luck}; ${outlook}.`;
}

function comparison(run, pinned) {
  const differing = (part) =>
    Object.entries(pinned[part])
      .filter(([name, value]) => run[part][name] !== value)
      .map(([name, value]) => `${name.toLowerCase()} ${value}`);
  const changes = run.name === pinned.name ? differing("dataSettings") : [`data ${pinned.name}`];
  // No setting tells of an edited drawing, or of other columns.
  if (!changes.length && run.digest !== pinned.digest) changes.push("other points");
  changes.push(...differing("settings"));
  if (!changes.length) return "This run is pinned: change a setting to compare the two.";
  return `Lowest test loss: ${lowest(run)}, against ${lowest(pinned)} when pinned (${changes.join(", ")}).`;
}
