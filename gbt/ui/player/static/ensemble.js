// @ts-check
// A fitted model's trees and losses. Trees and nodes are numbered through the whole model.

/**
 * @typedef {object} Part As payload.py packs it.
 * @property {number[]} baseline
 * @property {number} rate
 * @property {Uint32Array} starts
 * @property {Int32Array} feature
 * @property {Uint32Array} children
 * @property {Float64Array} value
 * @property {{ train: Float64Array, test: Float64Array }} loss
 */

export class Ensemble {
  /** @param {Part} part @param {boolean} isRegression */
  constructor(part, isRegression) {
    Object.assign(this, part);
    this.baseline = part.baseline;
    this.starts = part.starts;
    this.feature = part.feature;
    this.children = part.children;
    this.loss = part.loss;
    this.isRegression = isRegression;
    this.outputs = this.baseline.length;
    this.trees = this.starts.length - 1;
    this.stages = this.trees / this.outputs;
    this.best = this.loss?.test.indexOf(Math.min(...this.loss.test));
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

  /** @param {number} stage @param {number} k */
  treeAt(stage, k) {
    return (stage - 1) * this.outputs + k;
  }

  /** @param {number} tree */
  leaves(tree) {
    const leaves = [];
    for (let node = this.starts[tree]; node < this.starts[tree + 1]; node++) {
      if (this.feature[node] < 0) leaves.push(node);
    }
    return leaves;
  }

  /** @param {number} tree @param {number} node */
  childrenOf(tree, node) {
    return [0, 1].map((side) => this.starts[tree] + this.children[2 * node + side]);
  }

  /**
   * Scores to probabilities (of the second class alone, if there are two) or predicted numbers.
   * @param {Float64Array | number[]} scores
   */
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

  /** @param {Float64Array} predictions @param {number} place @param {number} k */
  probability(predictions, place, k) {
    if (this.outputs > 1) return predictions[place * this.outputs + k];
    return k === 1 ? predictions[place] : 1 - predictions[place];
  }

  /** @param {Float64Array} predictions @param {number} place */
  decision(predictions, place) {
    if (this.outputs > 1) return leader(predictions, place * this.outputs, this.outputs);
    return predictions[place] > 0.5 ? 1 : 0;
  }
}

/** @param {ArrayLike<number>} values @param {number} first @param {number} count */
function leader(values, first, count) {
  let best = 0;
  for (let k = 1; k < count; k++) if (values[first + k] > values[first + best]) best = k;
  return best;
}
