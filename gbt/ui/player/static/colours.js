// The colours of theme.py, laid on the page's own background.

const probe = new OffscreenCanvas(1, 1).getContext("2d");

function channels(colour) {
  probe.fillStyle = colour;
  const text = probe.fillStyle;
  if (!text.startsWith("#"))
    return text
      .match(/[\d.]+/g)
      .slice(0, 3)
      .map(Number);
  return [1, 3, 5].map((at) => parseInt(text.slice(at, at + 2), 16));
}

export const mix = (from, to, share) =>
  from.map((part, i) => Math.round(part + share * (to[i] - part)));
export const css = (rgb) => `rgb(${rgb})`;
const pixel = ([red, green, blue]) => (255 << 24) | (blue << 16) | (green << 8) | red;

export class Colours {
  constructor(palette, paper, ink) {
    Object.assign(this, palette, { paper, ink });
    this.paperRgb = channels(paper);
    this.inkRgb = channels(ink);
    this.faint = `rgb(${this.inkRgb} / 0.25)`.replaceAll(",", " ");
    // One more paint follows the classes' own: grey, for "not this class".
    this.grey = palette.classes.length;
    this.rgb = [...palette.classes, palette.train].map(channels);
    this.ramps = this.rgb.map((_, paint) =>
      Uint32Array.from({ length: 256 }, (_, level) => pixel(this.#wash(paint, level / 255))),
    );
  }

  #wash(paint, strength) {
    return mix(this.paperRgb, this.rgb[paint], this.opacity * strength);
  }

  paintOf({ paint }) {
    return paint % this.classes.length;
  }

  solid(paint) {
    return css(this.rgb[paint]);
  }

  // A point is a little nearer to the text's colour, to stand out on its own class's region.
  dot(paint) {
    return mix(this.rgb[paint], this.inkRgb, 0.18);
  }

  // The line of a model. Each loss keeps its colour, whichever of them is the main one.
  lineOf(name) {
    return this.losses[name] ?? (name === "pinned" ? this.train : this.ink);
  }

  // For an amount from −1 to 1 between a pair of paints, as CSS and as a pixel.
  between([low, high], amount) {
    return css(this.#wash(amount < 0 ? low : high, Math.min(Math.abs(amount), 1)));
  }

  pixelBetween(low, high, amount) {
    return this.ramps[amount < 0 ? low : high][Math.round(Math.min(Math.abs(amount), 1) * 255)];
  }

  // The paints for less and for more of output `k`.
  pair(run, k) {
    if (run.isMulticlass) return [this.grey, this.paintOf(run.classes[k])];
    return run.classes.length === 2 ? run.classes.map((entry) => this.paintOf(entry)) : [0, 1];
  }
}
