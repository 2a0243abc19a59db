// @ts-check
// What happens inside a tree, in words.

import { valueLabel } from "../axis.js";
import { counted, short, signed, whole } from "../numbers.js";

/** @typedef {import("./inside.js").default} Inside */

/** @type {Record<string, string>} */
const RESIDUALS = {
  probability: "the residuals y − p",
  error: "the residuals y − F",
  clipped: "the residuals y − F, the largest of them clipped,",
  sign: "the residuals' signs",
};

/** @param {any} search */
const isRandom = ({ columns }) => columns.some((/** @type {any} */ { drawn }) => drawn !== null);

/** @param {any} rules */
export function sumsWords({ residual, hasHessians }) {
  const H = hasHessians ? "H their hessians" : "H counts the rows";
  return `R adds up ${RESIDUALS[residual]} and ${H}; λ is the L2 penalty. A cut needs a gain above 0.`;
}

/** @param {any} answer @param {import("./inside.js").Choice} choice */
function question({ run, search }, { column, at }) {
  const [axis, threshold] = [run.axes[column], search.columns[column].thresholds[at]];
  if (axis.categories.length) return `${axis.name} up to ${valueLabel(axis, Math.floor(threshold))}`;
  return `${axis.name} ≤ ${valueLabel(axis, threshold)}`;
}

/** @param {Inside} inside */
export function cutWords({ answer, inHand, node }) {
  if (!inHand) return "No cut is allowed";
  const { winner, columns } = answer.search;
  const { column, at } = inHand;
  const words = question(answer, inHand);
  if (!columns[column].isTried) return `Column not drawn: ${words}`;
  if (!columns[column].isAllowed[at]) return `Too small a leaf: ${words}`;
  if (winner?.column !== column || winner.at !== at) return `Another cut: ${words}`;
  return `${node.children.length ? "The winning cut" : "The best cut, not made"}: ${words}`;
}

/** @param {any} answer */
function whyALeaf({ search, rules }) {
  if (search.stop === "depth") return "it is as deep as Tree depth allows";
  if (search.stop === "leaves") return `the tree has used up its ${rules.mostLeaves} leaves`;
  const isDrawn = isRandom(search) || search.columns.some((/** @type {any} */ { isTried }) => !isTried);
  const cut = isDrawn ? "cut that it drew" : "cut";
  if (search.stop === "gain")
    return `no ${cut} ${rules.leastGain ? "beats the least gain" : "gains anything"}`;
  const tried = search.columns.filter((/** @type {any} */ { isTried }) => isTried);
  if (!tried.some((/** @type {any} */ { count }) => count))
    return `no threshold${isDrawn ? " of the column that it drew" : ""} lies between its points`;
  return rules.hasHessians
    ? `every ${cut} would leave too few rows, or too little hessian, on one side`
    : `every ${cut} would leave fewer than ${counted(rules.minRows, "row")} on one side`;
}

/** @param {Inside} inside */
export function stepWords({ answer, node }) {
  const { search, run } = answer;
  /** @type {any[]} */
  const columns = search.columns;
  const rows = counted(search.whole.rows[0], "row");
  if (!node.children.length) {
    const value = node.value === null ? "" : `, with the value ${signed(node.value)}`;
    return `This node of ${rows} stays a leaf${value}: ${whyALeaf(answer)}.`;
  }
  const count = columns.reduce((sum, { count, isTried }) => sum + (isTried ? count : 0), 0);
  const cut = question(answer, search.winner);
  const words = [
    isRandom(search)
      ? `A column offers only one threshold, drawn at random. Of those marked, ${cut} gains most.`
      : `Of ${counted(count, "threshold")} among ${rows}, ${cut} gains most.`,
  ];
  const other = 1 - search.winner.column;
  if (columns[other]?.isTried === false) words.push(`This node did not draw ${run.axes[other].name}.`);
  if (columns.some(({ isAllowed }) => isAllowed.includes(0))) words.push("Grey cuts leave too small a leaf.");
  if (columns.some(({ count, gains }) => count > gains.length))
    words.push("Each point of a curve is the best of a few neighbours.");
  return words.join(" ");
}

/** @param {any} answer */
export function growthWords({ trees, ownOrder, rules }) {
  const { level, best } = trees;
  if (level.nodes.length === 1) return "This tree has no split.";
  if (!level.isReal) {
    const [ours, theirs] = [best, level].map(({ gained }) => short(gained.at(-1)));
    return `With ${whole(rules.mostLeaves)} leaves to spend, the booster goes best first and gains ${ours}. Level by level it would have grown another tree, and gained ${theirs}.`;
  }
  if (ownOrder === "best") return "The booster goes best first. Here both orders end in the same tree.";
  return "Both are replays: with leaves to spare, any order ends in this tree, and the booster takes a branch at a time. For two different trees, set Most leaves well below what the depth allows.";
}
