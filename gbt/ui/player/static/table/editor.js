// @ts-check
// A control for one value of a row, in its column's own terms. An empty one is a missing value.

import { YEAR_MS } from "../axis.js";
import { element } from "../dom.js";

/**
 * @param {import("./columns.js").Column} column
 * @param {number} value
 * @param {(value: number) => void} change
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
export function editor(column, value, change) {
  const { name, categories, is_date, isWhole, unit } = column;
  const common = { ariaLabel: name, title: `Change ${name}, to ask “what if”.` };
  if (categories.length) {
    const options = [...categories, "(missing)"].map((title) => new Option(title));
    const select = element("select", common, ...options);
    select.selectedIndex = Number.isNaN(value) ? categories.length : value;
    select.onchange = () =>
      change(select.selectedIndex < categories.length ? select.selectedIndex : NaN);
    return select;
  }
  const input = element("input", { ...common, placeholder: "missing" });
  const [origin, factor] = is_date ? [1970, YEAR_MS] : [0, unit === "%" ? 100 : 1];
  const shown = (value - origin) * factor;
  if (is_date) {
    const hasTime = column.high - column.low < 1 / 52 || Math.round(shown / 60_000) % 1440 > 0;
    input.type = hasTime ? "datetime-local" : "date";
    input.valueAsNumber = Math.round(shown / 60_000) * 60_000;
  } else {
    Object.assign(input, { type: "number", step: isWhole && factor === 1 ? 1 : "any" });
    input.valueAsNumber = Number(shown.toPrecision(12));
  }
  // A number that is only half typed, such as "-", is not a missing one.
  input.oninput = () => input.validity.badInput || change(origin + input.valueAsNumber / factor);
  return input;
}
