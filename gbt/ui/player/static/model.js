// A fitted model as rectangles. Their sides and the points are ranks among the model's thresholds,
// so "inside" is exact. Trees and nodes are numbered through the whole model.

import { DotSums } from "./sums.js";

export class Model {
  constructor(part, isRegression) {
    Object.assign(this, part);
    this.isRegression = isRegression;
    this.outputs = this.baseline.length;
    this.trees = this.starts.length - 1;
    this.stages = this.trees / this.outputs;
    this.best = this.loss?.test.indexOf(Math.min(...this.loss.test));
    const zeros = (like) => new Uint8Array(like.length);
    // A model of one column is a model of two that never cuts the second.
    const [x, y] = this.sides;
    const none = { cuts: [], places: [], low: zeros(x.low), dots: zeros(x.dots) };
    this.x = x;
    this.y = y ?? { ...none, high: zeros(x.low).fill(1) };
    this.dotSums = new DotSums(this);
  }

  // The best stage or, if its tree is blank, the last before it that splits and is nearly as good.
  get opening() {
    const { best, loss } = this;
    if (!best) return best;
    const nearly = loss.test[best] + 0.02 * (loss.test[0] - loss.test[best]);
    for (let stage = best; stage > 0 && loss.test[stage] <= nearly; stage--)
      if (this.feature[this.starts[this.treeAt(stage, 0)]] >= 0) return stage;
    return best;
  }

  treeAt(stage, k) {
    return (stage - 1) * this.outputs + k;
  }

  leaves(tree) {
    const leaves = [];
    for (let node = this.starts[tree]; node < this.starts[tree + 1]; node++) {
      if (this.feature[node] < 0) leaves.push(node);
    }
    return leaves;
  }

  childrenOf(tree, node) {
    return [0, 1].map((side) => this.starts[tree] + this.children[2 * node + side]);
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
    scores.set(this.baseline);
    for (let tree = 0; tree < this.trees; tree++) {
      const step = this.rate * this.value[this.leafHolding(tree, ranks)];
      scores[tree + this.outputs] = scores[tree] + step;
    }
    return scores;
  }

  // Scores to probabilities (of the second class alone, if there are two) or predicted numbers.
  predictions(scores, into = new Float64Array(scores.length)) {
    const { outputs } = this;
    if (this.isRegression) into.set(scores);
    else if (outputs === 1) {
      for (let i = 0; i < scores.length; i++) into[i] = 1 / (1 + Math.exp(-scores[i]));
    } else {
      for (let first = 0; first < scores.length; first += outputs) {
        const most = scores[first + leader(scores, first, outputs)];
        let sum = 0;
        for (let i = first; i < first + outputs; i++) sum += into[i] = Math.exp(scores[i] - most);
        for (let i = first; i < first + outputs; i++) into[i] /= sum;
      }
    }
    return into;
  }

  probability(predictions, place, k) {
    if (this.outputs > 1) return predictions[place * this.outputs + k];
    return k === 1 ? predictions[place] : 1 - predictions[place];
  }

  decision(predictions, place) {
    if (this.outputs > 1) return leader(predictions, place * this.outputs, this.outputs);
    return predictions[place] > 0.5 ? 1 : 0;
  }
}

function leader(values, first, count) {
  let best = 0;
  for (let k = 1; k < count; k++) if (values[first + k] > values[first + best]) best = k;
  return best;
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
