// Numbers as they are shown.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const formats = new Map();

function format(value, options) {
  const name = JSON.stringify(options);
  if (!formats.has(name)) formats.set(name, new Intl.NumberFormat("en", options));
  return formats
    .get(name)
    .format(value + 0)
    .replace("E", "e")
    .replaceAll("-", "−");
}

export const whole = (value) => format(value, {});
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => format(share, { style: "percent", maximumFractionDigits: 1 });

export function short(value, digits = 3, options = {}) {
  const size = Math.abs(value);
  const isFar = size > 0 && (size < 1e-4 || size >= 1e15);
  const precision = isFar
    ? { notation: "scientific", maximumSignificantDigits: digits }
    : {
        maximumSignificantDigits: digits,
        maximumFractionDigits: 0,
        roundingPriority: "morePrecision",
      };
  return format(value, { ...precision, ...options });
}

export const signed = (value, digits = 3) => short(value, digits, { signDisplay: "exceptZero" });

// For the ends of a scale, where there is little room.
export const brief = (value, options = {}) =>
  short(value, 2, Math.abs(value) < 1e4 ? options : { ...options, notation: "compact" });

// With trailing zeros, so that a changing figure keeps its width.
export const steady = (value, digits = 3) =>
  Math.abs(value) < 10 ** (digits - 1)
    ? short(value, digits, { minimumSignificantDigits: digits, roundingPriority: "auto" })
    : short(value, digits, Math.abs(value) < 1e6 ? {} : { notation: "compact" });

// About `count` round values between two ends, as [position from 0 to 1, label].
export function roundTicks(low, high, count, smallestStep = 0, options = {}) {
  const rough = Math.max((high - low) / count, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = clamp(Math.floor(high / step + 1e-9) - first + 1, 0, 3 * count) || 0;
  const notation = step >= 1e4 && Math.abs(high) < 100 * step ? { notation: "compact" } : options;
  return Array.from({ length }, (_, i) => {
    const value = (first + i) * step;
    return [(value - low) / (high - low), short(value, 12, notation)];
  });
}

export const sameBytes = (a, b) =>
  a?.length === b?.length && (!a || a.every((byte, i) => byte === b[i]));
