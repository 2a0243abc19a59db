// @ts-check
// A tree's questions and rules, in the table's own words and units.

import { MISSING, valueText } from "./columns.js";

const MOST_NAMES = 4;

/**
 * The values of one column that can reach a node: from < x ≤ to, or some of its categories.
 * @typedef {{ from: number, to: number, codes: number[], hasGaps: boolean }} Range
 * @typedef {import("./columns.js").Column} Column
 * @typedef {{ model: import("./model.js").TableModel, columns: Column[] }} Run
 */

/** @param {Column} column @returns {Range} */
function everything({ categories, shares }) {
  return {
    from: -Infinity,
    to: Infinity,
    codes: [...categories.keys()],
    hasGaps: shares[MISSING] > 0,
  };
}

/** The part of `range` that a split sends one way. @param {Run} run @param {Range} range @param {number} split @param {boolean} isLeft */
function narrowed({ model, columns }, range, split, isLeft) {
  const hasGaps = range.hasGaps && Boolean(model.part.missingLeft[split]) === isLeft;
  const { isWhole, categories } = columns[model.feature[split]];
  if (categories.length)
    return {
      ...range,
      hasGaps,
      codes: range.codes.filter((code) => model.sendsLeft(split, code) === isLeft),
    };
  const threshold = isWhole ? Math.floor(model.part.threshold[split]) : model.part.threshold[split];
  return {
    ...range,
    hasGaps,
    ...(isLeft ? { to: Math.min(threshold, range.to) } : { from: threshold }),
  };
}

/** For each column that is asked about above a node. @param {Run} run @param {number} node @returns {Map<number, Range>} */
function rangesAt(run, node) {
  const { model, columns } = run;
  const split = model.parent[node];
  if (split < 0) return new Map();
  const [ranges, column] = [rangesAt(run, split), model.feature[split]];
  const before = ranges.get(column) ?? everything(columns[column]);
  return ranges.set(column, narrowed(run, before, split, model.isLeft(node)));
}

/** @param {string[]} names @param {number} most */
function anyOf(names, most) {
  const shown =
    names.length > most
      ? [...names.slice(0, most - 1), `${names.length - most + 1} others`]
      : names;
  return [shown.slice(0, -1).join(", "), shown.at(-1)].filter(Boolean).join(" or ");
}

/** Whichever is shorter to say: what `range` has, or what it lacks of `whole`. @param {Column} column @param {Range} range @param {Range} whole */
function categoryWords({ categories }, range, whole, most = MOST_NAMES) {
  const names = (/** @type {number[]} */ codes, /** @type {boolean} */ hasGaps) => [
    ...codes.map((code) => categories[code]),
    ...(hasGaps ? ["missing"] : []),
  ];
  const has = names(range.codes, range.hasGaps);
  const others = whole.codes.filter((code) => !range.codes.includes(code));
  const lacks = names(others, whole.hasGaps && !range.hasGaps);
  if (!has.length) return "is missing";
  return lacks.length && lacks.length < has.length
    ? `is not ${anyOf(lacks, most)}`
    : `is ${anyOf(has, most)}`;
}

/** @param {Column} column @param {Range} range */
function numberWords(column, { from, to, hasGaps }) {
  if (from === Infinity) return "is missing";
  const bounds = [
    ...(from > -Infinity ? [`> ${valueText(column, from)}`] : []),
    ...(to < Infinity ? [`≤ ${valueText(column, to)}`] : []),
  ];
  return bounds.length ? bounds.join(" but ") + (hasGaps ? " or missing" : "") : "is known";
}

/** What the rows that go left have in common, on two lines. @param {Run} run @param {number} _tree @param {number} node @param {number} room */
export function question(run, _tree, node, room) {
  const column = run.columns[run.model.feature[node]];
  const whole = rangesAt(run, node).get(run.model.feature[node]) ?? everything(column);
  if (!column.categories.length) {
    const left = narrowed(run, { ...everything(column), hasGaps: whole.hasGaps }, node, true);
    return `${column.name}\n${numberWords(column, left)}`;
  }
  const most = room === Infinity ? 30 : room > 200 ? MOST_NAMES : 2;
  return `${column.name}\n${categoryWords(column, narrowed(run, whole, node, true), whole, most)}`;
}

/** @param {Run} run @param {number} node */
export function ruleOf(run, node) {
  const conditions = [...rangesAt(run, node)].map(([place, range]) => {
    const column = run.columns[place];
    const words = column.categories.length
      ? categoryWords(column, range, everything(column))
      : numberWords(column, range);
    return `${column.name} ${words}`;
  });
  return conditions.join(" and ") || "everywhere";
}
