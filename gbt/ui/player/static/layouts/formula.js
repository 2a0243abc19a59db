// @ts-check
// The gain of the cut in hand: the formula, and under each term its numbers.

import { changed, element, setText } from "../dom.js";
import { clamp, counted, short } from "../numbers.js";
import { cutWords, sumsWords } from "./verdict.js";

const DIGITS = 3;
const MOST_DIGITS = 5;

/** A small gain is the difference of large worths, which then need more digits to add up to it.
 * @param {number} worth @param {number} gain */
function digitsFor(worth, gain) {
  const [large, small] = [worth, gain].map((each) => Math.floor(Math.log10(Math.abs(each))));
  return clamp(DIGITS + (large - small || 0), DIGITS, MOST_DIGITS);
}

/** @param {(string | Node)[]} top @param {(string | Node)[]} bottom */
const fraction = (top, bottom) =>
  element("span.fraction", {}, element("span", {}, ...top), element("span", {}, ...bottom));

/** A node's worth, as a column of the sheet. */
class Term {
  /** @param {string} name @param {string} index */
  constructor(name, index) {
    const symbol = (/** @type {string} */ letter) => [element("var", {}, letter), element("sub", {}, index)];
    this.rows = element("span");
    this.R = element("span");
    this.H = element("span");
    this.l2 = element("span");
    this.worth = element("span.worth");
    this.name = element("span", {}, name);
    this.cells = [
      element("small", {}, this.name, this.rows),
      fraction([...symbol("R"), "²"], [...symbol("H"), " + ", element("var", {}, "λ")]),
      fraction([this.R, "²"], [this.H, " + ", this.l2]),
      this.worth,
    ];
  }

  /** @param {any} sums @param {number} at @param {number} l2 @param {number} digits */
  show(sums, at, l2, digits) {
    const number = (/** @type {string} */ name) => (sums ? short(sums[name][at], digits) : "–");
    setText(this.rows, sums ? counted(sums.rows[at], "row") : "");
    setText(this.R, sums?.R[at] < 0 ? `(${number("R")})` : number("R"));
    setText(this.H, number("H"));
    setText(this.l2, short(l2));
    setText(this.worth, number("worth"));
  }
}

export class Formula {
  /** @param {import("./inside.js").default} inside */
  constructor(inside) {
    this.inside = inside;
    this.heading = element("h2");
    this.terms = [new Term("left", "1"), new Term("right", "2"), new Term("uncut", "")];
    this.least = [element("span"), element("span")];
    this.gain = element("output.gain", { ariaLive: "off" });
    const signs = (/** @type {string} */ sign) => ["", sign, sign, sign];
    const [left, right, uncut] = this.terms.map((term) => term.cells);
    const columns = [
      ...[signs("="), left, signs("+"), right, signs("−"), uncut, signs("−")],
      ["", element("span.least", {}, "least gain"), ...this.least],
    ];
    const rows = [0, 1, 2, 3].map((row) =>
      element("tr", {}, ...columns.map((cells) => element("td", {}, cells[row]))),
    );
    this.caption = element("p.caption");
    this.element = element(
      "section.formula",
      { ariaLabel: "The sums behind the cut" },
      element("div.tools", {}, this.heading, element("span", {}, "gain ", this.gain)),
      element("div.sheet", {}, element("table", {}, ...rows)),
      this.caption,
    );
  }

  draw() {
    const { answer, inHand } = this.inside;
    if (!changed(this, answer, inHand)) return;
    const { search, rules } = answer;
    const { column = 0, at = 0 } = inHand ?? {};
    const cuts = inHand && search.columns[column];
    const [left, right, uncut] = this.terms;
    const digits = cuts ? digitsFor(search.whole.worth[0], cuts.gains[at]) : DIGITS;
    left.show(cuts?.left, at, rules.l2, digits);
    right.show(cuts?.right, at, rules.l2, digits);
    uncut.show(search.whole, 0, rules.l2, digits);
    setText(left.name, column ? "below" : "left");
    setText(right.name, column ? "above" : "right");
    for (const cell of this.least) setText(cell, short(rules.leastGain));
    setText(this.gain, cuts ? short(cuts.surpluses[at], DIGITS) : "–");
    setText(this.heading, cutWords(this.inside));
    setText(this.caption, sumsWords(rules));
  }
}
