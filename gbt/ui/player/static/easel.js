// Drawing your own data. Python fits the points while a stroke is under way, and keeps them after.

import { css } from "./colours.js";
import { button, element } from "./dom.js";
import { key } from "./legend.js";
import { whole } from "./numbers.js";
import { inWindow } from "./view.js";

const TOOLS = {
  spray: ["Spray", "Scatter points of the chosen class as you drag.", 0.05],
  point: ["One point", "Put down one point of the chosen class.", 0.01],
  erase: ["Erase", "Remove the points under the brush.", 0.05],
  flip: ["Flip", "Give the nearest point the next class, and follow it.", 0.03],
};
const SPRAY_SPACING = 0.012;
const MOST_UNDOS = 100;
const LATEST_MARKS = 8;

// Kept by the module, which outlives the player: a drawing can be undone after a change of page.
const desk = {
  isOpen: false,
  tool: "spray",
  paint: 1,
  points: [],
  undos: [],
  drawing: null,
  dataName: null,
};

export class Easel {
  #pending = [];
  #before = null;
  #last = null;

  constructor(player) {
    this.player = player;
    this.toggle = button("Draw", "Paint, erase and flip points of your own.", () =>
      this.#open(!desk.isOpen),
    );
    this.tools = Object.entries(TOOLS).map(([tool, [label, help]]) => [
      tool,
      button(label, help, () => this.#take({ tool })),
    ]);
    this.paints = element("div.group", { role: "group", ariaLabel: "Class to paint" });
    this.undo = button("Undo", "Take back the last stroke.", () => this.#undo());
    this.element = element(
      "div.easel",
      {},
      element(
        "div.group",
        { role: "group", ariaLabel: "Tool" },
        ...this.tools.map(([, node]) => node),
      ),
      this.paints,
      element(
        "div.group",
        {},
        this.undo,
        button("Start blank", "Remove every point.", () => this.#replace([])),
      ),
    );
  }

  get isOpen() {
    const { run } = this.player;
    return run.canDraw && (desk.isOpen || !run.model);
  }

  // The brush's radius as a share of the plot.
  get radius() {
    return TOOLS[desk.tool][2];
  }

  load({ name, source, dots, classes, canDraw, drawing }) {
    // In the middle of a stroke, its latest marks are not in the run yet.
    if (this.#before) this.#pending = this.#pending.slice(-LATEST_MARKS);
    if (!canDraw || this.#before) return;
    // The server's copy of a drawing may be a stroke behind this one.
    desk.drawing ??= drawing ? pointsOf(drawing) : null;
    // A click on data that has just been chosen must not put it in the drawing's place.
    const isOtherData = source === "generated" && name !== desk.dataName && desk.drawing;
    if (source === "uploaded" || isOtherData) desk.isOpen = false;
    desk.dataName = name;
    if (source === "drawn") desk.points = desk.drawing;
    else if (source !== "uploaded") {
      desk.points = Array.from(dots.x, (x, dot) => [
        tidy(x),
        tidy(dots.y[dot]),
        classes[dots.target[dot]].paint,
      ]);
    }
    this.#pending = [];
  }

  #open(isOpen) {
    desk.isOpen = isOpen;
    // A table's units are not the square's, so drawing goes on from the last drawing instead.
    if (isOpen && this.player.run.source === "uploaded") this.#send(desk.drawing ?? []);
    else if (isOpen && this.player.run.source === "generated" && desk.drawing?.length)
      this.player.transport.say(
        "A stroke here starts a new drawing, and Undo leads back to yours. " +
          "To go on with yours, choose it under Data.",
      );
    this.player.redraw();
  }

  #take(choice) {
    Object.assign(desk, choice);
    this.player.redraw();
  }

  touch(place) {
    this.#before = desk.points;
    this.#last = place;
    if (desk.tool === "point") this.#add(place);
    else if (desk.tool === "flip") this.#flip(place);
    else for (let i = 0; i < 3; i++) this.#brush(place);
    this.#try();
  }

  drag(place) {
    if (!this.#before || !["spray", "erase"].includes(desk.tool)) return;
    const from = this.#last;
    const steps = Math.floor(distance(from, place) / (SPRAY_SPACING * this.player.view.zoom.span));
    for (let step = 1; step <= steps; step++) {
      this.#last = from.map((start, side) => start + ((place[side] - start) * step) / steps);
      this.#brush(this.#last);
    }
    this.#try();
  }

  #try() {
    if (desk.points !== this.#before) this.player.live.paint(desk.points);
  }

  lift() {
    const [before, after] = [this.#before, desk.points];
    this.#before = null;
    this.player.live.lift();
    if (!before || before === after) return;
    desk.points = before;
    this.#replace(after);
  }

  #brush(place) {
    const reach = this.radius * this.player.view.zoom.span;
    if (desk.tool === "spray") {
      const [angle, away] = [2 * Math.PI * Math.random(), reach * Math.sqrt(Math.random())];
      return this.#add([place[0] + away * Math.cos(angle), place[1] + away * Math.sin(angle)]);
    }
    const kept = desk.points.filter((point) => distance(point, place) > reach);
    if (kept.length === desk.points.length) return;
    desk.points = kept;
    this.#pending.push([...place, null]);
    this.player.set({ point: null });
  }

  #add(place) {
    const { mostPoints } = this.player.run.easel;
    if (place.some((part) => part < 0 || part > 1)) return;
    if (desk.points.length >= mostPoints) {
      return this.player.transport.say(
        `A drawing holds at most ${whole(mostPoints)} points. Erase some, or start blank.`,
      );
    }
    const point = [...place.map((part) => Number(part.toFixed(5))), desk.paint];
    desk.points = [...desk.points, point];
    this.#pending.push(point);
  }

  #flip(place) {
    const { run, view } = this.player;
    const distances = desk.points.map((point) => distance(point, place));
    const nearest = distances.indexOf(Math.min(...distances));
    if (!(distances[nearest] <= this.radius * view.zoom.span)) return;
    const [x, y, paint] = desk.points[nearest];
    const others = [...new Set(desk.points.map((point) => point[2]))]
      .filter((other) => other !== paint)
      .sort();
    const next = others.find((other) => other > paint) ?? others[0] ?? (paint === 1 ? 0 : 1);
    desk.points = desk.points.with(nearest, [x, y, next]);
    this.#pending.push(desk.points[nearest]);
    const paints = run.classes.map((entry) => entry.paint);
    const own = paints.length > 2 ? Math.max(paints.indexOf(next), 0) : 0;
    this.player.set({ point: nearest, tree_of: own });
  }

  #replace(points) {
    // An earlier drawing stays within reach when a new one starts from generated points.
    const earlier = desk.drawing && desk.drawing !== desk.points ? [desk.drawing] : [];
    desk.undos = [...desk.undos, ...earlier, desk.points].slice(-MOST_UNDOS);
    this.#send(points);
  }

  #undo() {
    this.#send(desk.undos.pop());
  }

  #send(points) {
    if (points.length <= this.player.view.point) this.player.set({ point: null });
    desk.points = desk.drawing = points;
    this.player.send("drawing", points);
    this.player.redraw();
  }

  // The stroke so far, until the fitted run arrives.
  drawPending(plot, window) {
    const { colours } = this.player;
    for (const [across, up, paint] of this.#pending) {
      const at = inWindow(window, across, up);
      if (paint === null) plot.circle(...at, TOOLS.erase[2] * plot.width, { fill: colours.paper });
      else
        plot.circle(...at, 4, { fill: css(colours.dot(paint)), stroke: colours.paper, width: 1 });
    }
  }

  draw() {
    const { run, colours } = this.player;
    this.toggle.hidden = !run.canDraw;
    this.toggle.ariaPressed = this.isOpen;
    this.element.hidden = !this.isOpen;
    if (!this.isOpen) return;
    this.undo.disabled = desk.undos.length === 0;
    for (const [tool, node] of this.tools) node.ariaPressed = tool === desk.tool;
    // Always one class more than has been used, up to the number of paints.
    const count = Math.min(
      Math.max(1, desk.paint, ...run.classes.map(({ paint }) => paint)) + 2,
      run.easel.paints,
    );
    for (let paint = this.paints.children.length; paint < count; paint++) {
      const pick = () => this.#take({ paint, tool: desk.tool === "point" ? "point" : "spray" });
      const swatch = button(
        key("dot", colours.solid(paint), String(paint)),
        `Paint points of class ${paint}.`,
        pick,
      );
      this.paints.append(Object.assign(swatch, { ariaLabel: `Class ${paint}` }));
    }
    [...this.paints.children].forEach(
      (swatch, paint) => (swatch.ariaPressed = paint === desk.paint),
    );
  }
}

const tidy = (place) => Math.round(place * 1e5) / 1e5;
const pointsOf = (flat) =>
  Array.from({ length: flat.length / 3 }, (_, i) =>
    Array.from(flat.subarray(3 * i, 3 * i + 3), tidy),
  );
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
