// @ts-check
// Every model's test loss on one chart. Stages are spread out by their logarithm, because a
// forest does most of its learning in its first ten trees.

import { changed, element, setText } from "../dom.js";
import { key } from "../legend.js";
import { brief, roundTicks, steady, whole } from "../numbers.js";
import { StagePlot } from "../stages.js";

// A young forest's log-loss is huge, and would flatten every other curve.
const HEADROOM = 1.12;
// A loss has risen once it is above its lowest by this share of the way that it had fallen.
const RISE = 0.03;
const LOG_RATIO = 5;
const DEEPEST_RATIO = 1000;

const LIST = new Intl.ListFormat("en-GB");

class LogStagePlot extends StagePlot {
  /** @param {number} stage */
  across(stage) {
    return Math.log1p(stage) / Math.log1p(this.last);
  }

  /** @param {number} across */
  stageAt(across) {
    return Math.expm1(across * Math.log1p(this.last));
  }

  get stageScale() {
    const steps = this.width > 450 ? [1, 2, 5] : [1];
    const round = [1, 10, 100, 1000].flatMap((power) => steps.map((step) => step * power));
    const stages = [0, ...round].filter((stage) => stage <= this.last);
    return { title: "stage", ticks: stages.map((stage) => [this.across(stage), whole(stage)]) };
  }
}

/**
 * Where the losses fall far, by their logarithm, so that the models' ends can be told apart.
 * @param {number} lowest
 * @param {number} highest
 * @param {number} count
 */
function lossScale(lowest, highest, count) {
  const isLog = highest > LOG_RATIO * lowest;
  const spread = (/** @type {number} */ loss) =>
    isLog ? Math.log10(Math.max(loss, highest / DEEPEST_RATIO)) : loss;
  const margin = 0.06 * (spread(highest) - spread(lowest) || highest || 1);
  const [low, high] = [spread(lowest) - margin, spread(highest) + margin];
  const up = (/** @type {number} */ loss) => (spread(loss) - low) / (high - low);
  if (!isLog) return { up, ticks: roundTicks(low, high, count) };
  const powers = Array.from({ length: high - low + 2 }, (_, i) => 10 ** (Math.floor(low) + i));
  const steps = 3 * (high - low) < 1.5 * count ? [1, 2, 5] : [1];
  const round = powers.flatMap((power) => steps.map((step) => step * power));
  const shown = round.filter((loss) => low <= Math.log10(loss) && Math.log10(loss) <= high);
  return { up, ticks: shown.map((loss) => [(Math.log10(loss) - low) / (high - low), brief(loss)]) };
}

/** @typedef {import("./rivals.js").Entrant & { model: any }} Runner */

/** @param {Runner} runner @param {number} stage */
const lossAt = ({ model }, stage) => model.loss.test[Math.min(stage, model.stages)];

export class Race {
  /** @param {import("./rivals.js").Rivals} rivals */
  constructor(rivals) {
    this.rivals = rivals;
    this.plot = new LogStagePlot("Every model's test loss at every stage", rivals.player);
    this.legend = element("div.legend");
    this.caption = element("p.caption");
    this.up = (/** @type {number} */ loss) => loss;
    const tools = element("div.tools", {}, element("h2", {}, "Test loss"), this.legend);
    this.element = element("section.race", {}, tools, this.plot.element, this.caption);
  }

  draw() {
    const { plot, rivals } = this;
    const { run, stage } = rivals.player;
    if (!plot.width || !plot.height) return;
    const runners = rivals.shown
      .map((entrant) => ({ ...entrant, model: rivals.fitOf(entrant).model }))
      .filter(({ model }) => model);
    if (changed(this, run, plot.size, ...runners.map(({ model }) => model))) this.#chart(runners);
    plot.drawCursor(runners.map((runner) => [this.up(lossAt(runner, stage)), runner.colour]));
    setText(this.caption, this.#sentence(runners));
  }

  /** @param {Runner[]} runners */
  #chart(runners) {
    const { plot } = this;
    const { run, colours, lastStage } = this.rivals.player;
    const curves = runners.map(({ model }) => model.loss.test.subarray(0, lastStage + 1));
    const lowest = Math.min(run.floor || Infinity, ...curves.map((curve) => Math.min(...curve)));
    const highest = Math.max(...curves.map((curve) => Math.max(...curve)));
    const start = curves[0][0];
    const top = Math.min(highest, Math.max(HEADROOM * start, ...curves[0]));
    const { up, ticks } = lossScale(lowest, top, Math.max(plot.height / 35, 3));
    this.up = up;
    plot.last = lastStage;
    plot.label(plot.stageScale, { title: run.isRegression ? "MSE" : run.lossName, ticks });
    plot.begin();
    if (run.floor) plot.segment([0, up(run.floor)], [1, up(run.floor)], colours.truth, 1.5, [2, 3]);
    for (let i = runners.length - 1; i >= 0; i--) {
      const [{ colour }, curve] = [runners[i], curves[i]];
      const end = [plot.across(curve.length - 1), up(curve[curve.length - 1])];
      plot.curve(curve, up, colour, 2.25);
      plot.segment(end, [1, end[1]], colour, 2, [6, 4]);
    }
    plot.keepBackdrop();
    this.legend.replaceChildren(
      ...runners.map(({ title, colour, model }) =>
        key(model.stages > 1 ? "line" : "dashed", colour, title),
      ),
      ...(run.floor ? [key("dotted", colours.truth, `floor ${steady(run.floor)}`)] : []),
    );
  }

  /** @param {Runner[]} runners */
  #sentence(runners) {
    const { stage, lastStage } = this.rivals.player;
    const [leader] = runners.toSorted((a, b) => lossAt(a, stage) - lossAt(b, stage));
    const words = [`Lowest at stage ${whole(stage)}: ${leader.title}, ${steady(lossAt(leader, stage))}.`];
    for (const { title, model } of runners.filter(({ model }) => model.stages > 1)) {
      const curve = model.loss.test.subarray(0, lastStage + 1);
      const least = Math.min(...curve);
      if (least === curve[0]) words.push(`${title} never beats its first guess.`);
      // An average wanders with the luck of its first trees, which is no trend.
      else if (!model.isAverage && curve.at(-1) - least > RISE * (curve[0] - least))
        words.push(`${title} gets worse after stage ${whole(curve.indexOf(least))}.`);
    }
    const above = runners.filter((runner) => this.up(lossAt(runner, stage)) > 1);
    if (above.length) words.push(`Above the chart: ${LIST.format(above.map(({ title }) => title))}.`);
    return words.join(" ");
  }
}
