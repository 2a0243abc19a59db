// @ts-check
// Colours and type as plain SVG attributes, which slide programs read where they would not read CSS.

import { svg } from "../dom.js";

const FAMILY = "Arial, Helvetica, sans-serif";
/** Arial is on every machine. At this size it takes the room that the page's own font did. */
const FONT_RATIO = 0.9;

/** @param {number} value */
export const tidy = (value) => Math.round(100 * value) / 100;

/**
 * @param {"fill" | "stroke" | "stop"} part
 * @param {string} colour As a browser writes it: #rrggbb, rgb(), rgba() or color(srgb).
 */
export function paint(part, colour, opacity = 1) {
  const name = part === "stop" ? "stop-color" : part;
  if (!/^(rgb|color)/.test(colour)) return { [name]: colour, [`${part}-opacity`]: opacity };
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+(e-\d+)?/g) ?? []).map(Number);
  const full = colour.startsWith("color") ? 255 : 1;
  const channels = [red, green, blue].map((channel) => Math.round(full * channel));
  return { [name]: `rgb(${channels})`, [`${part}-opacity`]: tidy(alpha * opacity) };
}

/** @param {string} size In pixels. @param {string} weight */
export const font = (size, weight) => ({
  "font-family": FAMILY,
  "font-size": tidy(FONT_RATIO * parseFloat(size)),
  "font-weight": Number(weight) >= 600 ? "bold" : "normal",
});

/** @param {string} align As CSS or a canvas spells it. */
export const anchorOf = (align) => ({ center: "middle", right: "end", end: "end" })[align] ?? "start";

/** @param {string} words @param {number} x @param {number} y Of the baseline. @param {object} looks */
export function text(words, x, y, looks) {
  // A table's names may hold characters that XML forbids.
  const allowed = words.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
  return svg("text", { x: tidy(x), y: tidy(y), ...looks }, allowed);
}
