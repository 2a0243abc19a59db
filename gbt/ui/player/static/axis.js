// Labels for an axis of plane.py, which maps a column to positions from 0 to 1.

import { clamp, roundTicks, short } from "./numbers.js";

// No comma in four digits, which may be a year.
const GROUPING = { useGrouping: "min2" };
export const YEAR_MS = 365.2425 * 24 * 3600 * 1000;

export function valueAt({ low, high, core }, position) {
  if (!core) return low + position * (high - low);
  const [centre, width] = core;
  const [start, end] = [low, high].map((value) => Math.asinh((value - centre) / width));
  return Math.sinh(start + position * (end - start)) * width + centre;
}

// The way back from years.py's time in years. Within a week, the time of day matters too.
function dateLabel(years, span) {
  const date = new Date((years - 1970) * YEAR_MS).toISOString();
  return span < 1 / 52 ? date.slice(0, 16).replace("T", " ") : date.slice(0, 10);
}

export function valueLabel({ low, high, core, categories, is_date }, value) {
  if (is_date) return dateLabel(value, high - low);
  if (categories.length) return categories[clamp(Math.round(value), 0, categories.length - 1)];
  // Values far from zero, such as years or latitudes, need more digits to be told apart.
  const extra = Math.log10(Math.abs(value) / (core ? core[1] : high - low));
  return short(value, 3 + clamp(Math.ceil(extra), 0, 12), GROUPING);
}

export const placeLabel = (axis, position) =>
  `${axis.name} = ${valueLabel(axis, valueAt(axis, position))}`;

// The title and ticks of the part from `start` that is `span` long, on a side of so many pixels.
export function scaleOf(axis, start, span, pixels) {
  if (!axis.name) return { title: "(spread out to be seen)", ticks: [] };
  const count = clamp(pixels / 80, 2, 8);
  if (!axis.core && !axis.is_date && !axis.categories.length) {
    const ticks = roundTicks(valueAt(axis, start), valueAt(axis, start + span), count, 0, GROUPING);
    return { title: axis.title, ticks };
  }
  const [positions, labels] = axis.ticks;
  const ticks = positions
    .map((position, i) => [(position - start) / span, labels[i]])
    .filter(([position]) => position >= 0 && position <= 1);
  const every = Math.ceil(ticks.length / ((axis.is_date ? 1 : 1.5) * count));
  return { title: axis.title, ticks: ticks.filter((_, i) => i % every === 0) };
}
