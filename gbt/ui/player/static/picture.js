// The main panel: the model at the current stage over the points, its menus and its legend.

import { placeLabel, scaleOf } from "./axis.js";
import { drawBoundary } from "./boundary.js";
import { css } from "./colours.js";
import { curveKeys, drawCurves } from "./curve.js";
import { button, changed, element, fillMenu, menu, setText } from "./dom.js";
import { dotColours, mistakes, residuals, shownDots, stampDots } from "./dots.js";
import { colourBar, key } from "./legend.js";
import { clamp, percent, short, whole } from "./numbers.js";
import { Plot } from "./plot.js";
import { Pointer } from "./pointer.js";
import { Relief } from "./relief.js";
import { Surface } from "./surface.js";
import { inWindow } from "./view.js";
import { readout, viewsOf } from "./views.js";

const POINTS = {
  train: "Training points",
  test: "Test points",
  all: "All points",
  none: "No points",
};
// Where a run has a `standing`, its points are one part, which the player keeps as "train".
const ONE_PART = { training: "training ", "held out": "test ", unknown: "" };
const SWITCHES = {
  sized: ["Residuals", "Size each point by its residual, which the next tree will chase."],
  mistakes: ["Mistakes", "Ring the points that the model puts in the wrong class."],
  boundary: ["True boundary", "Draw the best boundary that any model could find."],
};
const MOST_KEYS = 10;
const FEW_DOTS = 150;

export class ModelPanel {
  // Among rivals, the place that is pointed at in another picture.
  echo;

  constructor(player) {
    this.player = player;
    this.plot = new Plot("The model at this stage", () => player.redraw());
    this.surface = new Surface(player, this.plot);
    this.relief = new Relief(player, this.plot);
    this.pointer = new Pointer(player, this);
    this.heading = element("h2", {}, "Running sum");
    this.viewMenu = menu("Surface view", "What the colour of the surface shows.", (view) =>
      player.set({ view }),
    );
    this.pointMenu = menu("Points shown", "Which points are drawn.", (show) =>
      player.set({ show }),
    );
    this.switches = Object.entries(SWITCHES).map(([name, [label, help]]) => {
      return [name, button(label, help, () => player.set({ [name]: !player.view[name] }))];
    });
    this.legend = element("div.legend");
    this.caption = element("p.caption");
    this.tip = element("div.tip", { hidden: true });
    this.plot.area.append(this.tip, this.pointer.zoomButtons);
    for (const [name, control] of [["view", this.viewMenu], ["show", this.pointMenu], ...this.switches])
      control.dataset.control = name;
    const toggles = this.switches.map(([, toggle]) => toggle);
    this.tools = element("div.tools", {}, this.heading, this.viewMenu, this.pointMenu, ...toggles);
    this.element = element(
      "section.model",
      {},
      this.tools,
      this.plot.element,
      this.legend,
      this.caption,
    );
  }

  // Where a point is in the plot.
  place(dot) {
    if (this.view?.isRelief) return this.relief.place(dot);
    const { run, view } = this.player;
    const [across, up] = inWindow(view.zoom, run.dots.x[dot], run.dots.y[dot]);
    return [across, run.isCurve ? run.dots.y[dot] : up];
  }

  draw() {
    const { player, plot } = this;
    const { run, view, colours, stage, k, pinned, show } = player;
    const views = viewsOf(player);
    const name = Object.hasOwn(views, view.view) ? view.view : Object.keys(views)[0];
    this.view = views[name];
    if (changed(this, run, show)) this.shown = shownDots(run, show);
    this.#drawTools(views, name);
    if (!plot.width || !plot.height) return;

    const window = run.isCurve ? { ...view.zoom, y: 0 } : view.zoom;
    plot.element.classList.toggle("bare", Boolean(this.view?.isRelief));
    plot.label(
      scaleOf(run.axes[0], window.x, window.span, plot.width),
      scaleOf(
        run.axes[1],
        window.y,
        run.isCurve ? 1 : window.span,
        (run.isCurve ? 1.6 : 1) * plot.height,
      ),
    );
    const context = plot.begin();
    const looks = [run, name, k, show, view.mistakes, view.sized, pinned];
    if (changed(this.legend, ...looks)) this.legend.replaceChildren(...this.#keys());
    if (changed(this.surface, ...looks, stage, view.zoom, plot.size)) {
      this.painted = this.surface.paint(this.view);
      if (!this.view?.isRelief)
        stampDots(this.painted.image, plot, player, this.shown, (dot) => this.place(dot));
      if (this.view?.isOutlined) this.surface.outline(this.painted.image);
      if (this.caption.isConnected) setText(this.caption, run.model ? this.#sentence() : "");
    }
    context.putImageData(this.painted.image, 0, 0);
    if (this.view?.isRelief) this.relief.draw(this.shown);
    else this.#drawMarks(window);
    if (player.dot !== null) {
      const [x, y] = this.place(player.dot);
      plot.circle(x, y, 9, { stroke: colours.paper, width: 5 });
      plot.circle(x, y, 9, { stroke: colours.ink, width: 2 });
    }
    this.pointer.draw();
    this.#drawTip();
  }

  // With three classes, the truth's usual green is taken.
  get #truthColour() {
    const { run, colours } = this.player;
    return run.isMulticlass ? colours.ink : colours.truth;
  }

  #drawMarks(window) {
    const { plot, player } = this;
    const { run, view, colours, lit } = player;
    if (run.isCurve) drawCurves(plot, player, this.surface);
    if (view.boundary && run.truth && !run.isRegression)
      drawBoundary(plot, run.truth, window, this.#truthColour, colours.paper);
    if (lit) plot.spotlight(plot.rectangle(run.model.box(lit.node), window), colours, lit.veil);
    if (lit?.veil)
      this.#enlarge(
        this.shown.filter((dot) => run.model.holds(lit.node, run.model.ranksOfDot(dot))),
      );
    player.easel.drawPending(plot, window);
  }

  // The few points of a thin leaf would be hidden by its outline.
  #enlarge(dots) {
    const { run, colours } = this.player;
    const colourOf = dotColours(run, colours);
    for (const dot of dots.length <= FEW_DOTS ? dots : []) {
      this.plot.circle(...this.place(dot), 4, {
        fill: css(colourOf(dot)),
        stroke: colours.paper,
        width: 1,
      });
    }
  }

  #drawTools(views, name) {
    const { run, view, show, easel } = this.player;
    fillMenu(
      this.viewMenu,
      Object.entries(views).map(([name, { title }]) => [name, title]),
      name,
    );
    const points = run.standing ? { train: POINTS.all, none: POINTS.none } : POINTS;
    const hasDots = run.dots.x.length > 0 || run.canDraw;
    fillMenu(this.pointMenu, Object.entries(points), show);
    this.pointMenu.hidden = !hasDots;
    this.heading.hidden = !run.isCurve;
    this.viewMenu.hidden = !name;
    this.pointMenu.disabled = easel.isOpen;
    const applies = {
      sized: run.model && hasDots && !this.view?.isRelief,
      mistakes: run.model && hasDots && !run.isRegression,
      boundary: !run.isRegression && run.truth,
    };
    for (const [name, toggle] of this.switches) {
      toggle.ariaPressed = view[name];
      toggle.hidden = !applies[name];
    }
  }

  #keys() {
    const { run, colours, view, show } = this.player;
    const keys = run.isCurve ? curveKeys(this.player) : [];
    for (const entry of run.classes.slice(0, MOST_KEYS)) {
      keys.push(key("dot", colours.solid(colours.paintOf(entry)), entry.title));
    }
    if (run.classes.length > MOST_KEYS)
      keys.push(`and ${run.classes.length - MOST_KEYS} more: point at a region for its class`);
    if (show === "all" && run.model) keys.push(key("ring", colours.train, "test"));
    if (view.mistakes && !run.isRegression) keys.push(key("ring", colours.ink, "mistake"));
    if (view.boundary && run.truth && !run.isRegression)
      keys.push(key("line", this.#truthColour, "truth"));
    return this.view?.scale ? [...keys, colourBar(colours, this.view.scale)] : keys;
  }

  #sentence() {
    const { run, stage, view, show } = this.player;
    const { difference } = this.painted;
    const sample =
      run.dots.x.length && run.dots.x.length < run.rows ? ` The dots are a sample of the ${whole(run.rows)} rows.` : "";
    if (difference !== undefined) {
      const last = this.view.against.model?.stages;
      const end = stage > last ? ` The other model ends at stage ${whole(last)}.` : "";
      return `The two differ by ${short(difference, 2)} on average over this picture.${end}${sample}`;
    }
    if (!run.dots.x.length) return this.view?.sentence ? `${this.view.sentence}.` : "";
    const dots = show === "none" ? shownDots(run, run.standing ? "all" : "test") : this.shown;
    const part = ONE_PART[run.standing] ?? { train: "training ", all: "" }[show] ?? "test ";
    const which = `${whole(dots.length)} ${part}points`;
    const perDot = run.isRegression ? residuals(run, stage) : mistakes(run, stage);
    const mean = dots.reduce((sum, dot) => sum + Math.abs(perDot[dot]), 0) / (dots.length || 1);
    const finding = run.isRegression
      ? `model misses the ${which} by ${short(mean, 2)} on average`
      : `model gets ${percent(mean)} of the ${which} wrong`;
    const isSized = view.sized && show === "train" && !run.isCurve && !this.view?.isRelief;
    const chase =
      isSized && !run.isImported && !sample && !this.view?.sentence
        ? "; the next tree chases the large dots, whose residuals are greatest"
        : "";
    return `${this.view?.sentence ? `${this.view.sentence}; the` : "The"} ${finding}${chase}.${sample}`;
  }

  #drawTip() {
    const { run, view, easel } = this.player;
    const at = this.pointer.at ?? this.echo;
    this.tip.hidden = !at || !run.model || easel.isOpen || Boolean(this.view?.isRelief);
    if (this.tip.hidden) return;
    const { width, height } = this.plot.canvas;
    const grid = this.surface.grid(run.model);
    const pixel = (position, size) => clamp(Math.floor(position * size), 0, size - 1);
    const cell = grid.cellAt(pixel(at[0], width), run.isCurve ? 0 : pixel(at[1], height));
    const place = [view.zoom.x, view.zoom.y]
      .slice(0, run.model.sides.length)
      .map((start, side) => placeLabel(run.axes[side], start + view.zoom.span * at[side]));
    const where = this.pointer.at ? `${place.join(", ")}: ` : "";
    setText(this.tip, where + readout(run, grid, cell));
    if (!this.pointer.at) this.plot.circle(...at, 4, { stroke: this.player.colours.ink });
    this.tip.classList.toggle("low", at[1] > 0.8);
  }
}
