// A canvas with labelled axes. Positions run from 0 to 1, rightwards and upwards.

import { changed, element, setText } from "./dom.js";
import { clamp } from "./numbers.js";

export class Plot {
  // While a picture is saved: its density, and what makes a context keep its marks.
  /** @type {{ density: number, traced: Function } | null} */
  static saving = null;

  constructor(name, onResize) {
    this.canvas = element("canvas", { role: "img", ariaLabel: name });
    this.context = this.canvas.getContext("2d");
    this.area = element("div.area", {}, this.canvas);
    this.titles = [element("div.x-title"), element("div.y-title")];
    this.ticks = [element("div.x-ticks"), element("div.y-ticks")];
    for (const ticks of this.ticks) ticks.ariaHidden = "true";
    this.element = element("div.plot", {}, this.area, ...this.titles, ...this.ticks);
    this.width = this.height = 0;
    new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.round(contentRect.width);
      this.height = Math.round(contentRect.height);
      this.zoom = Number(getComputedStyle(this.area).getPropertyValue("--zoom")) || 1;
      onResize();
    }).observe(this.area);
  }

  get size() {
    return `${this.width} ${this.height} ${devicePixelRatio} ${Plot.saving?.density}`;
  }

  // Each scale is a title and a list of [position, label].
  label(...scales) {
    scales.forEach(({ title, ticks }, side) => {
      setText(this.titles[side], title);
      if (!changed(this.ticks[side], JSON.stringify(ticks))) return;
      const tick = ([position, label]) =>
        element("span", { style: `--at: ${100 * position}%`, title: label }, label);
      this.ticks[side].replaceChildren(...ticks.map(tick));
      const longest = Math.max(3, ...ticks.map(([, label]) => label.length));
      this.ticks[side].style.setProperty("--longest", longest);
    });
  }

  // Clears the canvas and returns its context, which then takes CSS pixels.
  begin() {
    const { canvas, zoom = 1 } = this;
    const context = canvas.getContext("2d");
    this.density = Plot.saving?.density ?? Math.max(Math.min(devicePixelRatio * zoom, 2), zoom > 1 ? zoom : 0);
    const [width, height] = [this.width, this.height].map((side) =>
      Math.round(side * this.density),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.scale(width / this.width, height / this.height);
    context.lineJoin = "round";
    return (this.context = Plot.saving?.traced(context, this.width, this.height) ?? context);
  }

  pixel(x, y) {
    return [x * this.width, (1 - y) * this.height];
  }

  positionOf({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    return [(clientX - box.left) / box.width, 1 - (clientY - box.top) / box.height];
  }

  // A line through `count` positions, given by at(i).
  line(count, at, colour, width = 2, dashes = []) {
    const { context } = this;
    context.beginPath();
    for (let i = 0; i < count; i++) context.lineTo(...this.pixel(...at(i)));
    this.stroke(colour, width, dashes);
  }

  segment(from, to, ...style) {
    this.line(2, (i) => (i ? to : from), ...style);
  }

  stroke(colour, width, dashes = []) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  circle(x, y, radius, { fill, stroke, width = 1.5 }) {
    const { context } = this;
    context.beginPath();
    context.arc(...this.pixel(x, y), radius, 0, 2 * Math.PI);
    context.fillStyle = fill ?? "transparent";
    context.fill();
    if (stroke) this.stroke(stroke, width);
  }

  // A model's box as [x, y, width, height] in pixels, cut off just outside the window.
  rectangle(box, window) {
    const [left, right, bottom, top] = box.map((place, side) =>
      clamp((place - (side < 2 ? window.x : window.y)) / window.span, 0, 1),
    );
    return [...this.pixel(left, top), (right - left) * this.width, (top - bottom) * this.height];
  }

  // Outlines a rectangle, and with `veil` fades everything outside it.
  spotlight(rectangle, { paper, ink }, veil) {
    const { context } = this;
    if (veil) {
      context.beginPath();
      context.rect(0, 0, this.width, this.height);
      context.rect(...rectangle);
      Object.assign(context, { fillStyle: paper, globalAlpha: 0.72 });
      context.fill("evenodd");
      context.globalAlpha = 1;
    }
    context.beginPath();
    context.rect(...rectangle);
    this.stroke(ink, veil ? 2 : 1);
  }
}
