// What the visitor is looking at, and how a link spells it.

import { clamp } from "./numbers.js";

export const MOST_ZOOM = 64;
export const WHOLE = { x: 0, y: 0, span: 1 };

const count = (text) => (/^-?\d+(\.\d*)?$/.test(text) ? Math.max(Math.trunc(text), 0) : undefined);
const flag = (text) => (/^(true|false)$/i.test(text) ? /true/i.test(text) : undefined);
const amount = (text) => (Number(text) > 0 && Number(text) < Infinity ? Number(text) : undefined);
const word = (text) => (/^[a-z_]+$/.test(text) ? text : undefined);

export function windowAt(x, y, wanted) {
  const span = clamp(wanted, 1 / MOST_ZOOM, 1);
  const tidy = (value) => Number(value.toFixed(4));
  if (span === 1) return WHOLE;
  return { x: tidy(clamp(x, 0, 1 - span)), y: tidy(clamp(y, 0, 1 - span)), span: tidy(span) };
}

// Where a place on the unit square lies in a zoomed window, and the way back.
export const inWindow = ({ x, y, span }, across, up) => [(across - x) / span, (up - y) / span];
export const fromWindow = ({ x, y, span }, across, up) => [x + span * across, y + span * up];

function readWindow(text) {
  const parts = text.split("_").map(Number);
  return parts.length === 3 && parts.every(Number.isFinite) ? windowAt(...parts) : undefined;
}

// Each name in links, with its default and how to read it. visitor.py lists the same names.
const FIELDS = {
  stage: [null, count],
  view: ["probability", word],
  show: ["train", (text) => (["train", "test", "all", "none"].includes(text) ? text : undefined)],
  sized: [true, flag],
  mistakes: [false, flag],
  boundary: [false, flag],
  tree_of: [0, count],
  zoom: [WHOLE, readWindow],
  point: [null, count],
  layout: ["boosting", word],
  rivals: ["forest_svm", word],
  opened: [null, word],
  forest_depth: [null, amount],
  ada_depth: [null, amount],
  svm_c: [null, amount],
  svm_gamma: [null, amount],
  growth: [null, (text) => (["level", "best"].includes(text) ? text : undefined)],
  split: [0, count],
  panel: ["effects", word],
  row: [null, count],
  pair: [null, (text) => (/^\d+_\d+$/.test(text) ? text : undefined)],
  truth: [false, flag],
};
export const VIEW_NAMES = Object.keys(FIELDS);

export function readView(query) {
  const texts = new URLSearchParams(query);
  const value = (name, [fallback, read]) => read(texts.get(name) ?? "") ?? fallback;
  return Object.fromEntries(VIEW_NAMES.map((name) => [name, value(name, FIELDS[name])]));
}

// Each name with its text, which is empty for a default.
export function viewTexts(view) {
  const text = (name) => (name === "zoom" ? Object.values(view.zoom).join("_") : `${view[name]}`);
  return VIEW_NAMES.map((name) => [name, view[name] === FIELDS[name][0] ? "" : text(name)]);
}
