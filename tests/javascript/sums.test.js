// @ts-check
// The player's quick sums, against adding up the rectangles that hold each place.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Model } from "../../gbt/ui/player/static/model.js";
import { GridSums } from "../../gbt/ui/player/static/sums.js";

const [CUTS, STAGES, DOTS, PIXELS, RATE] = [7, 6, 40, 16, 0.3];
const PLACES = Array.from({ length: CUTS }, (_, cut) => (cut + 1) / (CUTS + 1));

/** Random stumps, and the score that they give to a pair of ranks. @param {number} outputs */
function stumps(outputs, seed = 1) {
  /** @param {number} count */
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const baseline = Array.from({ length: outputs }, (_, k) => k - 0.5);
  const trees = Array.from({ length: STAGES * outputs }, () => ({
    axis: below(2),
    cut: 1 + below(CUTS),
    values: [below(9) - 4, below(9) - 4],
  }));
  const sides = [0, 1].map((side) => ({
    cuts: PLACES,
    places: PLACES,
    low: trees.flatMap(({ axis, cut }) => [0, 0, axis === side ? cut : 0]),
    high: trees.flatMap(({ axis, cut }) => [CUTS + 1, axis === side ? cut : CUTS + 1, CUTS + 1]),
    dots: Uint8Array.from({ length: DOTS }, () => below(CUTS + 1)),
  }));
  const part = {
    baseline,
    sides,
    rate: RATE,
    starts: Array.from({ length: trees.length + 1 }, (_, tree) => 3 * tree),
    feature: trees.flatMap(({ axis }) => [axis, -1, -1]),
    value: trees.flatMap(({ values }) => [0, ...values]),
  };
  /** @param {number[]} ranks @param {number} stage @param {number} k */
  const score = (ranks, stage, k) =>
    trees
      .filter((_, tree) => tree < stage * outputs && tree % outputs === k)
      .reduce((sum, t) => sum + RATE * t.values[Number(ranks[t.axis] >= t.cut)], baseline[k]);
  return { model: new Model(part, false), sides, score };
}

/** @param {number} got @param {number} wanted */
const assertClose = (got, wanted) => assert.ok(Math.abs(got - wanted) < 1e-9, `${got} ${wanted}`);

for (const outputs of [1, 3]) {
  test(`scores at the points, in any order of stages, with ${outputs} a stage`, () => {
    const { model, sides, score } = stumps(outputs);
    for (const stage of [STAGES, 2, 5, 0, 1]) {
      const { scores } = model.dotSums.moveTo(stage);
      for (let i = 0; i < DOTS * outputs; i++) {
        const ranks = sides.map(({ dots }) => dots[Math.floor(i / outputs)]);
        assertClose(scores[i], score(ranks, stage, i % outputs));
      }
    }
  });

  test(`scores at the pixels of a zoomed window, with ${outputs} a stage`, () => {
    const { model, score } = stumps(outputs, 2);
    const window = { x: 0.21, y: 0.33, span: 0.6 };
    const grid = new GridSums(model, window, PIXELS, PIXELS);
    /** @param {number} start @param {number} pixel */
    const rank = (start, pixel) =>
      PLACES.filter((place) => place < start + (window.span * (pixel + 0.5)) / PIXELS).length;
    for (const stage of [3, STAGES, 1]) {
      grid.moveTo(stage);
      for (let i = 0; i < PIXELS * PIXELS; i++) {
        const [column, row, k] = [i % PIXELS, Math.floor(i / PIXELS), i % outputs];
        const wanted = score([rank(window.x, column), rank(window.y, row)], stage, k);
        assertClose(grid.scores[grid.cellAt(column, row) * outputs + k], wanted);
      }
    }
  });
}

test("probabilities stay finite at huge scores", () => {
  assert.deepEqual([...stumps(1).model.predictions([-1000, 0, 1000])], [0, 0.5, 1]);
  assert.deepEqual([...stumps(3).model.predictions([1000, 1000, -1000])], [0.5, 0.5, 0]);
});
