// Reads the message that payload.py packs.

import { Model } from "./model.js";
import { clamp } from "./numbers.js";

const ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function unpack(bytes) {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const body = new Uint8Array(bytes.subarray(end)).buffer;
  const revive = (_, part) =>
    part?.dtype ? new ARRAYS[part.dtype](body, part.offset, part.length) : part;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)), revive);
}

// The middle and the reach of the colour scale for a numeric target, unmoved by a few outliers.
function targetScale(target) {
  const sorted = target.toSorted();
  const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
  const [low, high] = at(0.01) < at(0.99) ? [at(0.01), at(0.99)] : [at(0), at(1)];
  return { middle: (low + high) / 2, reach: (high - low) / 2 || 1 };
}

// The message's parts may outlast this run, so they are left as they are.
export function readRun(message) {
  const run = { ...message };
  const model = (part) => new Model(part, run.isRegression);
  run.model &&= model(run.model);
  run.overlays = run.overlays.map((overlay) => ({ ...overlay, model: model(overlay.model) }));
  const prefix = ["uploaded", "ready-made"].includes(run.source) ? "" : "class ";
  run.classes = run.classes.map((entry) => ({ ...entry, title: prefix + entry.name }));
  run.otherLosses = run.overlays.filter((overlay) => overlay.model.loss);
  run.isMulticlass = run.classes.length > 2;
  run.lossName = run.isRegression ? "mean squared error" : "log-loss";
  if (run.isRegression) run.scale = targetScale(run.targetRange ?? run.dots.target);
  return run;
}

// The true probability of class `k`, or the true function, between the centres of its grid.
export function truthAt({ shape: [, height, width], levels, low, step }, k, x, y) {
  const across = clamp(x * width - 0.5, 0, width - 1);
  const up = clamp(y * height - 0.5, 0, height - 1);
  const column = Math.floor(across);
  const row = Math.floor(up);
  const at = (k * height + row) * width + column;
  const right = column < width - 1 ? 1 : 0;
  const above = row < height - 1 ? width : 0;
  const lower = levels[at] + (across - column) * (levels[at + right] - levels[at]);
  const upper =
    levels[at + above] + (across - column) * (levels[at + above + right] - levels[at + above]);
  return low + step * (lower + (up - row) * (upper - lower));
}
