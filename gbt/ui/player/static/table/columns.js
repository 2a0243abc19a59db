// @ts-check
// A table's columns: their values in their own words and units, and their cells along an axis.

import { scaleOf, valueLabel } from "../axis.js";
import { short } from "../numbers.js";

/** Every column has this many cells, as in effects.py. The last is for a missing value. */
export const PROBES = 64;
export const MISSING = PROBES - 1;
const FEW_VALUES = 6;

/**
 * @typedef {object} Column An axis of plane.py, with its profile.
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {number} low
 * @property {number} high
 * @property {number[] | null} core
 * @property {string[]} categories
 * @property {boolean} is_date
 * @property {boolean} isWhole
 * @property {boolean} canBeMonotonic
 * @property {Float64Array} values
 * @property {Float32Array} edges
 * @property {Float32Array} shares
 * @typedef {{ cell: number, from: number, to: number }} Band
 */

/** @param {Column} column @param {number} value */
export function valueText(column, value) {
  const { unit, categories, is_date } = column;
  if (Number.isNaN(value)) return "missing";
  if (categories.length || is_date) return valueLabel(column, value);
  if (unit === "%") return `${short(100 * value, 4)}%`;
  const number = valueLabel(column, value);
  return /^\p{Sc}$/u.test(unit) ? unit + number : `${number} ${unit}`.trim();
}

/** @param {Column} column @param {number} cell */
export const cellText = (column, cell) =>
  valueText(column, cell === MISSING ? NaN : column.values[cell]);

/**
 * The cells side by side from 0 to 1, a missing value last and apart, and their ticks.
 * @param {Column} column
 * @param {number} pixels
 * @param {number} most The most bands of categories that there is room for.
 */
export function layOut(column, pixels, most) {
  const { values, edges, shares, categories } = column;
  const hasGaps = shares[MISSING] > 0;
  /** @type {Band[]} */
  let bands;
  /** @type {(string | number)[][]} */
  let ticks;
  if (categories.length || values.length <= FEW_VALUES) {
    const known = [...values.keys()].slice(
      0,
      categories.length ? most - Number(hasGaps) : undefined,
    );
    const cells = hasGaps ? [...known, MISSING] : known;
    // Beside short numbers, the word "missing" needs a wider band.
    const total = cells.length + (hasGaps && !categories.length ? 1 : 0);
    bands = cells.map((cell, i) => ({
      cell,
      from: i / total,
      to: cell === MISSING ? 1 : (i + 1) / total,
    }));
    ticks = bands.map(({ cell, from, to }) => [(from + to) / 2, cellText(column, cell)]);
    return { bands, ticks, hidden: Math.max(categories.length - known.length, 0) };
  }
  const end = hasGaps ? 1 - Math.max(26 / pixels, 0.1) : 1;
  bands = [...values.keys()].map((cell) => ({
    cell,
    from: end * edges[cell],
    to: end * edges[cell + 1],
  }));
  ticks = scaleOf(column, 0, 1, (column.is_date ? 0.8 : 1.5) * end * pixels).ticks.map(
    (/** @type {any[]} */ [at, label]) => [
      end * at,
      column.unit === "%" ? percentOf(label) : label,
    ],
  );
  if (!hasGaps) return { bands, ticks, hidden: 0 };
  const gap = { cell: MISSING, from: end + 0.25 * (1 - end), to: 1 };
  const clear = ticks.filter(([at]) => Number(at) < gap.from - 30 / pixels);
  return { bands: [...bands, gap], ticks: [...clear, [(gap.from + 1) / 2, "missing"]], hidden: 0 };
}

/** @param {string} label */
const percentOf = (label) => `${short(100 * Number(label.replace("−", "-").replaceAll(",", "")))}%`;
