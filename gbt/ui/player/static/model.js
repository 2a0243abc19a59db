// A fitted model as rectangles. Their sides and the points are ranks among the model's thresholds,
// so "inside" is exact. Trees and nodes are numbered through the whole model.

import { Ensemble } from "./ensemble.js";
import { DotSums, GridSums } from "./sums.js";

// Leaves travel in single precision, which must not break a tie between two classes.
const PROBABILITY_STEPS = 1e5;

export class Model extends Ensemble {
  constructor(part, isRegression) {
    super(part, isRegression);
    const zeros = (like) => new Uint8Array(like.length);
    // A model of one column is a model of two that never cuts the second.
    const [x, y] = this.sides;
    const none = { cuts: [], places: [], low: zeros(x.low), dots: zeros(x.dots) };
    this.x = x;
    this.y = y ?? { ...none, high: zeros(x.low).fill(1) };
    this.dotSums = new DotSums(this);
  }

  // What the sum of the trees up to a stage is multiplied by.
  weightAt(stage) {
    return this.isMean ? this.rate / Math.max(stage, 1) : this.rate;
  }

  predictions(scores, into = new Float64Array(scores.length)) {
    if (this.output === "log_value") {
      for (let i = 0; i < scores.length; i++) into[i] = Math.exp(scores[i]);
    } else if (this.output === "probability") {
      for (let i = 0; i < scores.length; i++)
        into[i] = Math.max(Math.round(scores[i] * PROBABILITY_STEPS), 0) / PROBABILITY_STEPS;
    } else super.predictions(scores, into);
    return into;
  }

  grid(window, width, height) {
    return new GridSums(this, window, width, height);
  }

  // Left, right, bottom and top on the unit square, infinite where the rectangle is open.
  box(node) {
    return [this.x, this.y].flatMap(({ places, low, high }) => [
      places[low[node] - 1] ?? -Infinity,
      places[high[node] - 1] ?? Infinity,
    ]);
  }

  holds(node, [column, row]) {
    const { x, y } = this;
    return (
      x.low[node] <= column && column < x.high[node] && y.low[node] <= row && row < y.high[node]
    );
  }

  encloses(node, other) {
    const within = ({ low, high }) => low[node] <= low[other] && high[other] <= high[node];
    return within(this.x) && within(this.y);
  }

  leafHolding(tree, ranks) {
    let node = this.starts[tree];
    while (this.feature[node] >= 0 || !this.holds(node, ranks)) node++;
    return node;
  }

  ranksOfDot(dot) {
    return [this.x.dots[dot], this.y.dots[dot]];
  }

  ranksAt(x, y) {
    return [rankOf(this.x.places, x), rankOf(this.y.places, y)];
  }

  // The scores of one place at every stage from 0, `outputs` to a stage.
  path(ranks) {
    const scores = new Float64Array((this.stages + 1) * this.outputs);
    const { outputs, baseline } = this;
    for (let tree = 0; tree < this.trees; tree++)
      scores[tree + outputs] = scores[tree] + this.value[this.leafHolding(tree, ranks)];
    return scores.map((sum, i) => baseline[i % outputs] + this.weightAt(Math.floor(i / outputs)) * sum);
  }
}

// How many of the sorted `places` lie below `place`.
function rankOf(places, place) {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (places[middle] < place) low = middle + 1;
    else high = middle;
  }
  return low;
}
