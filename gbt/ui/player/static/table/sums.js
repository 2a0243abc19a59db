// @ts-check
// Adds up what each tree brings. Going to another stage takes only the trees in between.

/**
 * Tree t adds `amounts[i]` to `cells[i]`, for each i from `starts[t]` up to `starts[t + 1]`.
 * @typedef {{ starts: Uint32Array, cells: Uint32Array, amounts: Float32Array, size: number }} ByTree
 */

export class Sums {
  #stage = 0;

  /** @param {ByTree} part @param {{ outputs: number, weightAt: (stage: number) => number }} model */
  constructor(part, model) {
    const { outputs } = model;
    this.part = part;
    this.model = model;
    /** @type {Float64Array[]} */
    this.weighted = [];
    this.outputs = outputs;
    this.totals = Array.from({ length: outputs }, () => new Float64Array(part.size));
  }

  /** The cells of each output. They change at the next call. @param {number} wanted */
  at(wanted) {
    const { outputs, totals } = this;
    const { starts, cells, amounts } = this.part;
    const [from, to] = [this.#stage, Math.min(wanted, (starts.length - 1) / outputs)];
    const sign = Math.sign(to - from);
    for (let tree = Math.min(from, to) * outputs; tree < Math.max(from, to) * outputs; tree++) {
      const total = totals[tree % outputs];
      for (let i = starts[tree]; i < starts[tree + 1]; i++) total[cells[i]] += sign * amounts[i];
    }
    const weight = this.model.weightAt(to);
    if (to === 0) for (const total of totals) total.fill(0);
    if (to !== from || !this.weighted.length)
      this.weighted =
        weight === 1 ? totals : totals.map((total) => total.map((sum) => weight * sum));
    this.#stage = to;
    return this.weighted;
  }
}

/** From the steps between values to the values. @param {Float64Array} steps */
export function running(steps) {
  let sum = 0;
  return steps.map((step) => (sum += step));
}
