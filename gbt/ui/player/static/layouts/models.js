// @ts-check
// The kind of model that only a rival is: a smooth surface, without trees.

import { Ensemble } from "../ensemble.js";
import { Model } from "../model.js";
import { clamp } from "../numbers.js";

/** Known at the points, and on a grid between whose centres it is blended. It has no stages. */
class Smooth extends Ensemble {
  /** @param {any} part @param {boolean} isRegression */
  constructor(part, isRegression) {
    const baseline = new Array(part.onGrid.length / part.size ** 2).fill(0);
    super({ ...part, baseline, starts: [0], sides: [null, null] }, isRegression);
    this.size = part.size;
    this.onGrid = part.onGrid;
    this.dotSums = { moveTo: () => ({ predictions: part.atDots }) };
  }

  /**
   * As GridSums gives it, with a cell for every pixel.
   * @param {{ x: number, y: number, span: number }} window
   * @param {number} width
   * @param {number} height
   */
  grid({ x, y, span }, width, height) {
    const { size, onGrid, outputs } = this;
    /** @param {number} start @param {number} count */
    const along = (start, count) => {
      const ofPixel = Uint16Array.from({ length: count }, (_, pixel) => pixel);
      const place = (/** @type {number} */ pixel) => start + (span * (pixel + 0.5)) / count;
      const at = Float64Array.from(ofPixel, (i) => clamp(place(i) * size - 0.5, 0, size - 1.001));
      return { count, ofPixel, at };
    };
    const [columns, rows] = [along(x, width), along(y, height)];
    const predictions = new Float64Array(width * height * outputs);
    for (let row = 0, i = 0; row < height; row++) {
      const below = Math.floor(rows.at[row]);
      const up = rows.at[row] - below;
      for (let column = 0; column < width; column++) {
        const left = Math.floor(columns.at[column]);
        const across = columns.at[column] - left;
        for (let k = 0; k < outputs; k++) {
          const low = (below * size + left) * outputs + k;
          const high = low + size * outputs;
          const lower = onGrid[low] + across * (onGrid[low + outputs] - onGrid[low]);
          const upper = onGrid[high] + across * (onGrid[high + outputs] - onGrid[high]);
          predictions[i++] = lower + up * (upper - lower);
        }
      }
    }
    const grid = {
      ...{ columns, rows, predictions, scores: predictions, cells: width * height },
      cellAt: (/** @type {number} */ column, /** @type {number} */ row) => row * width + column,
      moveTo: () => grid,
    };
    return grid;
  }
}

/** @param {any} part @param {boolean} isRegression */
export function readRival(part, isRegression) {
  const Kind = part.onGrid ? Smooth : Model;
  return new Kind(part, isRegression);
}
