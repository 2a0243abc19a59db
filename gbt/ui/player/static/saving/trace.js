// @ts-check
// A canvas context that also keeps what is drawn on it as SVG, so that lines are saved as lines.

import { svg } from "../dom.js";
import { anchorOf, font, paint, text, tidy } from "./paint.js";

/** @type {WeakMap<HTMLCanvasElement, SVGElement[]>} In CSS pixels, since each was last cleared. */
export const traces = new WeakMap();
/** @type {WeakMap<ImageData, { source: object, marks: SVGElement[] }>} */
const copies = new WeakMap();

/** @param {CanvasRenderingContext2D} context Just cleared. @param {number} width @param {number} height */
export function traced(context, width, height) {
  /** @type {SVGElement[]} */
  const marks = [];
  traces.set(context.canvas, marks);
  const fromCanvas = context.getTransform().inverse();
  let path = "";

  /** @param {number} x @param {number} y */
  function place(x, y) {
    const point = fromCanvas.multiply(context.getTransform()).transformPoint({ x, y });
    return [tidy(point.x), tidy(point.y)];
  }
  /** @param {number[]} box */
  const rectangle = (...[x, y, across, down]) => `M${place(x, y)}h${tidy(across)}v${tidy(down)}h${tidy(-across)}z`;
  const filling = () => paint("fill", String(context.fillStyle), context.globalAlpha);

  /** @type {Record<string, (...values: any[]) => unknown>} */
  const notes = {
    beginPath: () => (path = ""),
    moveTo: (x, y) => (path += `M${place(x, y)}`),
    lineTo: (x, y) => (path += `${path ? "L" : "M"}${place(x, y)}`),
    rect: (...box) => (path += rectangle(...box)),
    // Plots draw only whole circles.
    arc(x, y, radius) {
      const half = `A${tidy(radius)},${tidy(radius)} 0 1 0 `;
      path += `M${place(x - radius, y)}${half}${place(x + radius, y)}${half}${place(x - radius, y)}z`;
    },
    fill: (rule = "nonzero") => marks.push(svg("path", { d: path, "fill-rule": rule, ...filling() })),
    fillRect: (...box) => marks.push(svg("path", { d: rectangle(...box), ...filling() })),
    stroke() {
      const line = {
        ...paint("stroke", String(context.strokeStyle), context.globalAlpha),
        "stroke-width": context.lineWidth,
        "stroke-linejoin": context.lineJoin,
        "stroke-linecap": context.lineCap,
        "stroke-dasharray": context.getLineDash().join(" ") || "none",
      };
      marks.push(svg("path", { d: path, fill: "none", ...line }));
    },
    fillText(words, x, y) {
      const [, weight, size] = context.font.match(/(?:(\d+) )?([\d.]+)px/) ?? [];
      const [across, down] = place(x, y + (context.textBaseline === "middle" ? 0.3 * Number(size) : 0));
      const looks = { ...font(size, weight), ...filling(), "text-anchor": anchorOf(context.textAlign) };
      marks.push(text(words, across, down, looks));
    },
    putImageData(image) {
      // An image that is kept from an earlier drawing is a backdrop, and still shows just its marks.
      const copy = copies.get(image);
      marks.length = 0;
      if (copy && copy.source !== notes) return marks.push(...copy.marks);
      const node = svg("image", { width, height, preserveAspectRatio: "none" });
      node.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", context.canvas.toDataURL());
      marks.push(node);
    },
  };

  return new Proxy(context, {
    set: (_, name, value) => Reflect.set(context, name, value),
    get(_, /** @type {string} */ name) {
      const member = Reflect.get(context, name);
      if (typeof member !== "function") return member;
      return (/** @type {unknown[]} */ ...values) => {
        const result = member.apply(context, values);
        if (name === "getImageData") copies.set(result, { source: notes, marks: [...marks] });
        notes[name]?.(...values);
        return result;
      };
    },
  });
}
