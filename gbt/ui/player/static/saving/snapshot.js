// @ts-check
// A picture on the page as one SVG that stands alone: its boxes, words, plots and Plotly layers.

import { svg } from "../dom.js";
import { anchorOf, font, paint, text, tidy } from "./paint.js";
import { traces } from "./trace.js";

const MARGIN = 14;
const TITLE_HEIGHT = 24;
const CONTROLS = `button:not(.node, .name, .order > *), :is(select, input):not(.value > *, .pair *),
  form, .tabs, .tip, .hint, .stepper, .pages, .modebar-container, .hoverlayer, .draglayer`;
const SIDES = /** @type {const} */ (["Top", "Right", "Bottom", "Left"]);

/** @param {string} colour */
const isSeen = (colour) => paint("fill", colour)["fill-opacity"] !== 0;

/** A copy of a part of an SVG on the page, with what stylesheets gave it. @param {Element} source @returns {Node[]} */
function restyled(source) {
  if (source.matches(CONTROLS)) return [];
  const copy = /** @type {SVGElement} */ (source.cloneNode());
  const style = getComputedStyle(source);
  const looks = {
    ...paint("fill", style.fill, Number(style.fillOpacity)),
    ...paint("stroke", style.stroke, Number(style.strokeOpacity)),
    ...(source.matches("text, tspan") && { ...font(style.fontSize, style.fontWeight), "text-anchor": style.textAnchor }),
  };
  for (const [name, value] of Object.entries(looks)) {
    copy.style.removeProperty(name);
    copy.setAttribute(name, String(value));
  }
  // Plotly asks for lines that stay thin however large the picture is shown.
  copy.style.removeProperty("vector-effect");
  for (const child of source.childNodes)
    copy.append(...(child instanceof Element ? restyled(child) : [child.cloneNode()]));
  return [copy];
}

/** Turns elements into marks, placed as the page has laid them out. */
class Copier {
  #ids = 0;

  /** @param {number} zoom How much the page is magnified. */
  constructor(zoom) {
    this.zoom = zoom;
  }

  /** @param {Element | Range} thing */
  boxOf(thing) {
    const { x, y, width, height } = thing.getBoundingClientRect();
    return new DOMRect(...[x, y, width, height].map((length) => length / this.zoom));
  }

  /** @param {Element} node @param {DOMRect} [clip] What is in sight of it. @returns {Node[]} */
  marks(node, clip) {
    const style = getComputedStyle(node);
    if (node.matches(CONTROLS) || style.display === "none" || style.visibility === "hidden") return [];
    const box = this.boxOf(node);
    if (clip && box.height && (box.top >= clip.bottom || box.bottom <= clip.top)) return [];
    if (node instanceof HTMLCanvasElement) return this.#placed(traces.get(node) ?? [], box, true);
    if (node instanceof SVGElement) return this.#placed([...node.children].flatMap(restyled), box);
    if (node instanceof HTMLInputElement || node instanceof HTMLSelectElement) {
      const words = node instanceof HTMLSelectElement ? node.selectedOptions[0]?.text : node.value;
      return [this.#line(words ?? "", new DOMRect(box.x + 5, box.y, 0, box.height), style)];
    }
    const inner = style.overflowX === "visible" ? clip : box;
    const children = [...node.childNodes].flatMap((child) =>
      child instanceof Element ? this.marks(child, inner) : this.#words(child, style, inner),
    );
    const marks = [...this.#background(box, style), ...children, ...this.#edges(node, box, style)];
    // On the page this dot is no element, but a stylesheet's.
    if (node.matches(".card.split .name"))
      marks.push(svg("circle", { cx: tidy(box.x + 4), cy: tidy(box.y + box.height / 2), r: 3.7, ...paint("fill", style.color) }));
    return style.opacity === "1" ? marks : [svg("g", { opacity: style.opacity }, ...marks)];
  }

  /** @param {Node[]} marks @param {DOMRect} box */
  #placed(marks, { x, y, width, height }, isClipped = false) {
    const transform = `translate(${tidy(x)} ${tidy(y)})`;
    if (!isClipped) return [svg("g", { transform }, ...marks)];
    const id = `clip-${this.#ids++}`;
    const clip = svg("clipPath", { id }, svg("rect", { width: tidy(width), height: tidy(height) }));
    return [clip, svg("g", { transform, "clip-path": `url(#${id})` }, ...marks)];
  }

  /** @param {DOMRect} box @param {CSSStyleDeclaration} style @param {object} looks */
  #rectangle(box, style, looks, inset = 0) {
    const corner = style.borderTopLeftRadius;
    const [width, height] = [box.width, box.height].map((side) => tidy(Math.max(side - 2 * inset, 0)));
    const rx = corner.endsWith("%") ? width / 2 : parseFloat(corner);
    return svg("rect", { x: tidy(box.x + inset), y: tidy(box.y + inset), width, height, rx, ...looks });
  }

  /** @param {DOMRect} box @param {CSSStyleDeclaration} style */
  #background(box, style) {
    const { backgroundColor, backgroundImage } = style;
    if (isSeen(backgroundColor)) return [this.#rectangle(box, style, paint("fill", backgroundColor))];
    if (!backgroundImage.startsWith("linear-gradient(90deg")) return [];
    const stops = [...backgroundImage.matchAll(/(rgba?\(.*?\)) ([\d.]+%)/g)].map(([, colour, offset]) =>
      svg("stop", { offset, ...paint("stop", colour) }),
    );
    const id = `scale-${this.#ids++}`;
    return [svg("linearGradient", { id }, ...stops), this.#rectangle(box, style, { fill: `url(#${id})` })];
  }

  /** Borders, outlines, and the axes of a loss curve. @param {Element} node @param {DOMRect} box @param {CSSStyleDeclaration} style */
  #edges(node, box, style) {
    /** @param {string} colour @param {number} width */
    const line = (colour, width, kind = "solid") => ({
      fill: "none",
      ...paint("stroke", colour),
      "stroke-width": width,
      "stroke-dasharray": { dashed: "4 3", dotted: "2 2" }[kind] ?? "none",
    });
    const [top, right, bottom, left] = [box.top, box.right, box.bottom, box.left].map(tidy);
    if (node.matches(".stages .area"))
      return [svg("path", { d: `M${left},${top}V${bottom}H${right}`, ...line(style.color, 0.4) })];
    if (style.outlineStyle === "solid" && !node.matches(":focus-visible"))
      return [this.#rectangle(box, style, line(style.outlineColor, 1), -0.5)];
    const borders = SIDES.map((side) =>
      line(style[`border${side}Color`], parseFloat(style[`border${side}Width`]), style[`border${side}Style`]),
    );
    if (borders.every((border) => border["stroke-width"]))
      return [this.#rectangle(box, style, borders[0], borders[0]["stroke-width"] / 2)];
    const [down, up] = [top + borders[0]["stroke-width"] / 2, bottom - borders[2]["stroke-width"] / 2];
    const paths = [`${left},${down}H${right}`, `${right},${top}V${bottom}`, `${left},${up}H${right}`, `${left},${top}V${bottom}`];
    return borders.flatMap((border, i) => (border["stroke-width"] ? [svg("path", { d: `M${paths[i]}`, ...border })] : []));
  }

  /** A text, broken into lines and cut short where the page does so. @param {Node} node @param {CSSStyleDeclaration} style @param {DOMRect} [clip] */
  #words(node, style, clip) {
    const [words, range] = [node.textContent ?? "", new Range()];
    if (!words.trim()) return [];
    range.selectNodeContents(node);
    if (style.writingMode.startsWith("vertical")) {
      const { x, y, width, height } = this.boxOf(range);
      const transform = `translate(${tidy(x + width / 2)} ${tidy(y + height / 2)}) rotate(-90)`;
      return [svg("g", { transform }, this.#line(words, new DOMRect(), style))];
    }
    /** @type {{ from: number, to: number, top: number, end: string }[]} */
    const lines = [];
    for (const { 0: letter, index } of words.matchAll(/\S/gu)) {
      range.setStart(node, index);
      range.setEnd(node, index + letter.length);
      const { top, right, height } = this.boxOf(range);
      const last = lines.at(-1);
      if (clip && (right > clip.right + 1 || top + height / 2 > clip.bottom)) {
        if (last) Object.assign(last, { to: Math.max(last.to - 1, last.from), end: "…" });
        break;
      }
      if (last && top < last.top + height / 2) last.to = index + letter.length;
      else lines.push({ from: index, to: index + letter.length, top, end: "" });
    }
    return lines.map(({ from, to, end }) => {
      range.setStart(node, from);
      range.setEnd(node, to);
      return this.#line(words.slice(from, to) + end, this.boxOf(range), style);
    });
  }

  /** @param {string} words @param {DOMRect} box @param {CSSStyleDeclaration} style */
  #line(words, { x, y, width, height }, style) {
    const anchor = anchorOf(style.textAlign);
    const share = { middle: 0.5, end: 1 }[anchor] ?? 0;
    const looks = { ...font(style.fontSize, style.fontWeight), ...paint("fill", style.color), "text-anchor": anchor };
    return text(words, x + share * width, y + height / 2 + 0.31 * parseFloat(style.fontSize), looks);
  }
}

/**
 * @param {Element[]} parts The picture, and under it any legend that stands elsewhere on the page.
 * @param {CSSStyleDeclaration} theme The style of an element that has Streamlit's colours.
 * @returns {SVGSVGElement}
 */
export function snapshot(parts, theme, title = "") {
  const copier = new Copier(Number(theme.getPropertyValue("--zoom")) || 1);
  const [paper, ink] = ["background", "text"].map((name) => theme.getPropertyValue(`--st-${name}-color`));
  const width = Math.ceil(Math.max(...parts.map((part) => copier.boxOf(part).width))) + 2 * MARGIN;
  let height = MARGIN + (title ? TITLE_HEIGHT : 0);
  const groups = parts.map((part) => {
    const box = copier.boxOf(part);
    // A row of nothing but controls would leave a gap.
    const tools = part.querySelector(":scope > .tools:first-child");
    const top = tools && !copier.marks(tools).length ? copier.boxOf(tools).bottom - 8 : box.top;
    const transform = `translate(${tidy((width - box.width) / 2 - box.x)} ${tidy(height - top)})`;
    height += box.bottom - top;
    return svg("g", { transform }, ...copier.marks(part));
  });
  height = Math.ceil(height) + MARGIN;
  const heading = title ? [text(title, MARGIN, MARGIN + 12, { ...font("16", "600"), fill: ink })] : [];
  const sheet = svg("rect", { width, height, fill: paper });
  const root = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, sheet, ...heading, ...groups);
  return /** @type {SVGSVGElement} */ (root);
}
