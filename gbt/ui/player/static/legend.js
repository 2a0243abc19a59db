// The entries of a legend.

import { element } from "./dom.js";
import { brief } from "./numbers.js";

// A mark of some kind (dot, ring, line, dashed or dotted) and its words.
export function key(kind, colour, ...words) {
  const mark = element(`i.${kind}`, { style: `color: ${colour}` });
  return element("span.key", {}, mark, element("span", {}, ...words));
}

export function colourBar(colours, { name, pair, ends, isOpen }, shape = (amount) => amount) {
  const stops = [-1, -0.5, -0.1, 0, 0.1, 0.5, 1].map(
    (amount) => `${colours.between(pair, shape(amount))} ${50 + 50 * amount}%`,
  );
  const bar = element("i.bar", { style: `background: linear-gradient(90deg, ${stops})` });
  const signs = ends[0] === -ends[1] ? { signDisplay: "always" } : {};
  const [low, high] = ends.map((end, i) => element("b", {}, (isOpen ? "≤≥"[i] : "") + brief(end, signs)));
  return element("span.key", {}, element("span", {}, name), low, bar, high);
}
