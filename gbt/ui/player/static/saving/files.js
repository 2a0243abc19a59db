// @ts-check
// A snapshot as a file: SVG, PNG, or one frame after another of a GIF.

import { element } from "../dom.js";
import { Questions } from "../questions.js";

/** animation.py takes frames of up to 700,000 pixels. */
const FRAME_PIXELS = 600_000;
/** Of 255. A pixel that has changed by no more keeps its colour, for a far smaller file. */
const UNSEEN = 5;
const PNG_PIXELS = 10_000_000;

/** @param {SVGSVGElement} picture */
const sizeOf = ({ width, height }) => [width.baseVal.value, height.baseVal.value];
/** @param {SVGSVGElement} picture */
const markup = (picture) => new XMLSerializer().serializeToString(picture);

/** Pixels of a PNG to one of the page. @param {number} width @param {number} height */
export const sharpness = (width, height) =>
  Math.min(Math.max(Math.floor(Math.sqrt(PNG_PIXELS / (width * height))), 2), 4);

/** @param {SVGSVGElement} picture @param {number} scale */
async function rastered(picture, scale, [width, height] = sizeOf(picture)) {
  const image = element("img", { src: URL.createObjectURL(svgFile(picture)) });
  await image.decode();
  const canvas = element("canvas", { width: Math.round(scale * width), height: Math.round(scale * height) });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = picture.firstElementChild?.getAttribute("fill");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, ...sizeOf(picture).map((side) => scale * side));
  URL.revokeObjectURL(image.src);
  return /** @type {CanvasRenderingContext2D} */ (context);
}

/** @param {SVGSVGElement} picture */
export const svgFile = (picture) => new Blob([markup(picture)], { type: "image/svg+xml" });

/** @param {SVGSVGElement} picture @param {number} scale @returns {Promise<Blob>} */
export async function pngFile(picture, scale) {
  const { canvas } = await rastered(picture, scale);
  return new Promise((resolve, reject) =>
    canvas.toBlob((file) => (file ? resolve(file) : reject(new Error("It is too large for this browser.")))),
  );
}

/** @param {Uint8ClampedArray} next @param {Uint8ClampedArray} shown It takes the changes. @param {number} unseen */
function clearUnchanged(next, shown, unseen) {
  const pixels = new Uint32Array(next.buffer);
  const paper = pixels[0];
  /** @param {number} at */
  const change = (at) => Math.abs(next[at] - shown[at]);
  for (let at = 0; at < next.length; at += 4) {
    // On the bare background even the faintest ghost of a word would be seen.
    if (Math.max(change(at), change(at + 1), change(at + 2)) > (pixels[at / 4] === paper ? 0 : unseen))
      for (let channel = at; channel < at + 3; channel++) shown[channel] = next[channel];
    else next.fill(0, at, at + 4);
  }
}

/** The server encodes each frame by itself and keeps nothing, and the pieces are joined here. */
export class Animation {
  #questions = new Questions("frame");
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #pieces = [];
  /** @type {Uint8ClampedArray | undefined} What the frames so far add up to. */
  #shown;
  /** @type {number[] | undefined} */
  #size;

  /** @param {SVGSVGElement} picture @param {boolean} isLast */
  async add(picture, isLast) {
    const [width, height] = (this.#size ??= sizeOf(picture));
    const scale = Math.min(Math.sqrt(FRAME_PIXELS / (width * height)), 1.5);
    const context = await rastered(picture, scale, [width, height]);
    const image = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    if (this.#shown) clearUnchanged(image.data, this.#shown, isLast ? 0 : UNSEEN);
    else this.#shown = image.data.slice();
    context.putImageData(image, 0, 0);
    const png = context.canvas.toDataURL().split(",")[1];
    const reply = await this.#questions.ask({ png, isFirst: !this.#pieces.length, isLast });
    if (!reply?.bytes) throw new Error(reply?.refusal ?? "The server did not answer.");
    this.#pieces.push(reply.bytes.slice());
  }

  get file() {
    return new Blob(this.#pieces, { type: "image/gif" });
  }
}
