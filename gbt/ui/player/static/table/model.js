// @ts-check
// A model of a whole table: its trees, and what they add up to at any stage.

import { Ensemble } from "../ensemble.js";
import { clamp } from "../numbers.js";
import { PROBES } from "./columns.js";
import { running, Sums } from "./sums.js";

export class TableModel extends Ensemble {
  /** @param {any} part As parts.py packs it. @param {boolean} isRegression */
  constructor(part, isRegression) {
    super(part, isRegression);
    this.part = part;
    /** @type {number[]} The columns, the most important first. */
    this.ranking = [...part.ranking];
    this.curveSums = new Sums(part.curves, this);
    this.gainSums = [part.gains.train, part.gains.test].map((each) => new Sums(each, this));
    this.parent = new Int32Array(this.feature.length).fill(-1);
    for (let tree = 0; tree < this.trees; tree++) {
      for (let node = this.starts[tree]; node < this.starts[tree + 1]; node++) {
        if (this.feature[node] < 0) continue;
        const left = this.starts[tree] + this.children[2 * node];
        this.parent[left] = this.parent[left + 1] = node;
      }
    }
  }

  // The best stage's own tree often fits noise. Of those nearly as good, this one helps the most.
  get opening() {
    const { best, loss } = this;
    const nearly = loss.test[best] + 0.02 * (loss.test[0] - loss.test[best]);
    const help = (/** @type {number} */ stage) => loss.test[stage - 1] - loss.test[stage];
    let opening = best;
    for (let stage = best; stage > 0 && loss.test[stage] <= nearly; stage--)
      if (help(stage) > help(opening)) opening = stage;
    return opening;
  }

  /** Each tree of an average weighs more while there are fewer. @param {number} stage */
  weightAt(stage) {
    return this.part.isMean && stage > 0 ? this.stages / Math.min(stage, this.stages) : 1;
  }

  /** @param {Float64Array | number[]} given */
  predictions(given) {
    const scores = Float64Array.from(given);
    if (this.part.output === "log_value") return scores.map(Math.exp);
    if (this.part.output === "probability") return scores.map((score) => clamp(score, 0, 1));
    return super.predictions(scores);
  }

  /** @param {number} node @param {number} other */
  encloses(node, other) {
    while (other > node) other = this.parent[other];
    return other === node;
  }

  /** Siblings lie side by side, the left one first. @param {number} node */
  isLeft(node) {
    return this.parent[node + 1] === this.parent[node];
  }

  /** @param {number} node @param {number} category */
  sendsLeft(node, category) {
    const { set, sets, setBytes } = this.part;
    return Boolean((sets[(set[node] - 1) * setBytes + (category >> 3)] >> (category & 7)) & 1);
  }

  /** What a column adds to the mean score, in each cell. @param {number} column @param {number} stage @param {number} k */
  curve(column, stage, k) {
    return running(this.curveSums.at(stage)[k].subarray(column * PROBES, (column + 1) * PROBES));
  }

  /** Each column's gain so far, on training rows and on held-out rows. @param {number} stage */
  gainsAt(stage) {
    return this.gainSums.map((sums) =>
      sums.at(stage).reduce((total, own) => total.map((sum, column) => sum + own[column])),
    );
  }

  /** The baseline and each tree's own amount, for each output. @param {number} stage @param {(tree: number) => number} amount */
  #scores(stage, amount) {
    const scores = Float64Array.from(this.baseline);
    for (let tree = 0; tree < Math.min(stage, this.stages) * this.outputs; tree++)
      scores[tree % this.outputs] += this.weightAt(stage) * amount(tree);
    return scores;
  }

  /** The mean scores of the training rows. @param {number} stage */
  baseScores(stage) {
    return this.#scores(stage, (tree) => this.part.means[tree]);
  }

  /** @param {number} tree @param {number} leaf Its number within the tree. */
  step(tree, leaf) {
    return this.part.rate * this.part.value[this.starts[tree] + leaf];
  }

  /** @param {number} stage @param {ArrayLike<number>} leaves A row's leaf in each tree. */
  scoresOf(stage, leaves) {
    return this.#scores(stage, (tree) => this.step(tree, leaves[tree]));
  }

  /** The amount, or the probability that output `k` speaks for. @param {Float64Array} scores @param {number} k */
  predicted(scores, k) {
    return this.predictions(scores)[k];
  }
}
