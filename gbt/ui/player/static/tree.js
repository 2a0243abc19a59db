// The tree that this stage added: its rectangles, or for a curve its steps over the residuals.

import { scaleOf } from "./axis.js";
import { changed, element, fillMenu, menu, setText } from "./dom.js";
import { blankImage, residuals, shownDots, stamp, usualRadius } from "./dots.js";
import { emphasised, leafReach, paintLeaves, predictionScale, staircase } from "./leaves.js";
import { colourBar } from "./legend.js";
import { roundTicks, whole } from "./numbers.js";
import { Plot } from "./plot.js";
import { fromWindow, inWindow } from "./view.js";

export class TreePanel {
  constructor(player) {
    this.player = player;
    this.plot = new Plot("The tree added at this stage", () => player.redraw());
    this.heading = element("h2");
    const help = "Each stage adds one tree for each class; this picks the one that is shown.";
    this.classMenu = menu("Tree of class", help, (k) => player.set({ tree_of: Number(k) }));
    this.legend = element("div.legend");
    const tools = element("div.tools", {}, this.heading, this.classMenu);
    this.element = element("section.tree", {}, tools, this.plot.element, this.legend);
    this.plot.canvas.onpointermove = this.plot.canvas.onpointerdown = (event) => this.#point(event);
    this.plot.canvas.onpointerleave = ({ pointerType }) =>
      pointerType === "touch" || player.light(null);
  }

  #point(event) {
    const { run, tree, view } = this.player;
    if (tree === null) return;
    const place = fromWindow(view.zoom, ...this.plot.positionOf(event));
    this.player.light(run.model.leafHolding(tree, run.model.ranksAt(...place)));
  }

  draw() {
    const { player, plot } = this;
    const { run, view, stage, tree, lit, colours, dot } = player;
    const name = stage ? `Tree ${whole(stage)}` : "No tree yet";
    setText(
      this.heading,
      run.isCurve ? (stage ? `${name}, over the residuals` : "The first residuals") : name,
    );
    this.classMenu.hidden = !run.isMulticlass;
    fillMenu(
      this.classMenu,
      run.classes.map(({ title }, k) => [k, title]),
      player.k,
    );
    if (changed(this.legend, run, player.k))
      this.legend.replaceChildren(...(run.isCurve ? [] : [this.#colourBar()]));
    if (!plot.width || !plot.height) return;
    if (!changed(this, run, tree, lit, dot, view.zoom, plot.size, ...this.looks)) return;

    const window = run.isCurve ? { ...view.zoom, y: 0 } : view.zoom;
    const across = scaleOf(run.axes[0], window.x, window.span, plot.width);
    const context = plot.begin();
    if (run.isCurve) plot.label(across, this.#drawResiduals(window));
    else {
      plot.label(across, scaleOf(run.axes[1], window.y, window.span, plot.height));
      if (tree !== null) paintLeaves(context, player, tree, (box) => plot.rectangle(box, window));
      this.decorate();
      if (dot !== null) {
        const [x, y] = inWindow(window, run.dots.x[dot], run.dots.y[dot]);
        plot.circle(x, y, 3.5, { fill: colours.ink, stroke: colours.paper });
      }
    }
    if (lit) plot.spotlight(plot.rectangle(run.model.box(lit.node), window), colours, lit.veil);
  }

  // For a panel that draws more over the leaves: what that depends on, and the drawing.
  get looks() {
    return [this.player.show];
  }

  decorate() {}

  #colourBar() {
    const { run, colours, k } = this.player;
    const pair = colours.pair(run, k);
    if (run.model.isAverage) return colourBar(colours, { ...predictionScale(run, k), pair });
    const ends = [-1, 1].map((sign) => sign * leafReach(run));
    const { value, feature } = run.model;
    const isOpen = value.some((leaf, node) => Math.abs(leaf) > ends[1] && feature[node] < 0);
    return colourBar(colours, { name: "leaf", pair, ends, isOpen }, emphasised);
  }

  #drawResiduals({ x, span }) {
    const { plot } = this;
    const { run, stage, tree, colours, dot } = this.player;
    if (changed(plot, run)) this.train = shownDots(run, "train");
    const left = residuals(run, Math.max(stage - 1, 0));
    // A saved page may have no points.
    const least = this.train.length ? 0 : leafReach(run);
    const largest = this.train.reduce((most, row) => Math.max(most, Math.abs(left[row])), least);
    // The scale moves in steps, so that between them the residuals are seen to shrink.
    const reach =
      2 ** (Math.ceil(2 * Math.log2(1.05 * Math.max(largest, 1e-9 * run.scale.reach))) / 2);
    const at = (place, value) => [(place - x) / span, 0.5 + value / (2 * reach)];
    const image = blankImage(plot, colours);
    const radius = 0.75 * plot.density * usualRadius(plot, this.train.length * span);
    for (const row of this.train) {
      const [across, up] = at(run.dots.x[row], left[row]);
      stamp(image, across * image.width, (1 - up) * image.height, radius, colours.rgb[0], 0.85);
    }
    plot.context.putImageData(image, 0, 0);
    plot.segment([0, 0.5], [1, 0.5], colours.faint, 1);
    const corners = tree === null ? [] : staircase(run.model, tree);
    plot.line(corners.length, (i) => at(...corners[i]), colours.lineOf(run.loss), 3);
    if (dot !== null)
      plot.circle(...at(run.dots.x[dot], left[dot]), 8, { stroke: colours.ink, width: 2 });
    return { title: "residual", ticks: roundTicks(-reach, reach, 4) };
  }
}
