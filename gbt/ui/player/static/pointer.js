// The mouse, fingers and keys on the main panel: pointing, picking, zooming, panning and drawing.

import { element, iconButton } from "./dom.js";
import { clamp } from "./numbers.js";
import { fromWindow, MOST_ZOOM, WHOLE, windowAt } from "./view.js";

const ICONS = {
  in: "M7 3h2v4h4v2H9v4H7V9H3V7h4z",
  out: "M3 7h10v2H3z",
  whole: "M2 2h5v2H4v3H2zM9 2h5v5h-2V4H9zM2 9h2v3h3v2H2zM12 9h2v5H9v-2h3z",
};
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const HELP = "Shift and the arrow keys move a cursor, Enter picks a point or draws, + and − zoom.";
const KEY_STEP = 0.025;
const REACH_PIXELS = 18;
const DRAG_PIXELS = 4;

export class Pointer {
  // The position in the plot that is pointed at.
  at = null;
  #press = null;
  #byKeys = false;

  constructor(player, panel) {
    Object.assign(this, { player, panel, plot: panel.plot });
    const { canvas } = this.plot;
    this.zoomIn = iconButton(
      ICONS.in,
      "Zoom in",
      "Look closer; Ctrl and the wheel do it too.",
      () => this.#zoom(0.5),
    );
    this.zoomOut = iconButton(ICONS.out, "Zoom out", "Look from further away.", () =>
      this.#zoom(2),
    );
    this.reset = iconButton(ICONS.whole, "Reset zoom", "Show everything.", () =>
      player.set({ zoom: WHOLE }),
    );
    this.zoomButtons = element("div.zoom", {}, this.reset, this.zoomOut, this.zoomIn);
    this.plot.area.append(element("p.hint", {}, HELP));
    Object.assign(canvas, {
      tabIndex: 0,
      ariaDescription: HELP,
      onpointerdown: (event) => this.#down(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: () => this.#up(),
      onpointercancel: () => this.#up({ cancelled: true }),
      onpointerleave: () => this.#point(null),
      onblur: () => this.#point(null),
      onkeydown: (event) => this.#key(event),
    });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get #isRelief() {
    return Boolean(this.panel.view?.isRelief);
  }

  // From the plot to the unit square.
  #place(at) {
    return fromWindow(this.player.view.zoom, ...at);
  }

  #point(at) {
    const { player } = this;
    const { run, tree, easel } = player;
    this.at = at;
    const isOnLeaf = at && tree !== null && !easel.isOpen && !this.#isRelief;
    player.light(
      isOnLeaf ? run.model.leafHolding(tree, run.model.ranksAt(...this.#place(at))) : null,
      false,
    );
  }

  // On a phone the sidebar lies over the player's left edge, and a tap beside it is to close it.
  #isBehindDrawer({ clientY }) {
    const { element } = this.player;
    const left = element.getBoundingClientRect().left + 1;
    return !element.contains(element.getRootNode().elementFromPoint(left, clientY));
  }

  #down(event) {
    if (event.button !== 0 || this.#isBehindDrawer(event)) return;
    const at = this.plot.positionOf(event);
    this.plot.canvas.setPointerCapture(event.pointerId);
    this.#press = { at, zoom: this.player.view.zoom, dragged: false };
    this.#byKeys = false;
    this.#point(at);
    if (this.player.easel.isOpen) this.player.easel.touch(this.#place(at));
  }

  #move(event) {
    const { player } = this;
    const [at, before, press] = [this.plot.positionOf(event), this.at, this.#press];
    this.#byKeys = false;
    this.#point(at);
    if (!press) return;
    const [across, up] = [at[0] - press.at[0], at[1] - press.at[1]];
    press.dragged ||= Math.hypot(across, up) * this.plot.width > DRAG_PIXELS;
    const { x, y, span } = press.zoom;
    if (player.easel.isOpen) player.easel.drag(this.#place(at));
    else if (this.#isRelief && before)
      this.panel.relief.rotate(at[0] - before[0], at[1] - before[1]);
    else if (press.dragged) player.set({ zoom: windowAt(x - span * across, y - span * up, span) });
  }

  #up({ cancelled = false } = {}) {
    const press = this.#press;
    this.#press = null;
    if (press && this.player.easel.isOpen) this.player.easel.lift();
    else if (press && !press.dragged && !cancelled) this.#pick(press.at, REACH_PIXELS);
  }

  #pick([across, up], reach) {
    let [point, least] = [null, reach];
    for (const dot of this.panel.shown) {
      const [x, y] = this.panel.place(dot);
      const distance = Math.hypot((x - across) * this.plot.width, (y - up) * this.plot.height);
      if (distance < least) [point, least] = [dot, distance];
    }
    const { isMulticlass, dots } = this.player.run;
    this.player.set(
      point !== null && isMulticlass ? { point, tree_of: dots.target[point] } : { point },
    );
    if (point !== null) this.player.reveal(this.player.worksheet);
  }

  #zoom(factor, around = this.#centre()) {
    const { span } = this.player.view.zoom;
    const next = clamp(span * factor, 1 / MOST_ZOOM, 1);
    const [x, y] = this.#place(around);
    this.player.set({ zoom: windowAt(x - next * around[0], y - next * around[1], next) });
  }

  #centre() {
    const { dot } = this.player;
    const place = dot === null || this.#isRelief ? [] : this.panel.place(dot);
    return place.length && place.every((part) => part > 0 && part < 1) ? place : [0.5, 0.5];
  }

  #wheel(event) {
    // A pinch on a touchpad arrives like this too. The plain wheel is left to scroll the page.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#zoom(Math.exp(clamp(event.deltaY, -30, 30) / 100), this.plot.positionOf(event));
  }

  #key(event) {
    const { player } = this;
    const at = this.at ?? [0.5, 0.5];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.shiftKey && event.key in MOVES)
      this.#nudge(
        at,
        MOVES[event.key].map((way) => way * KEY_STEP),
      );
    else if (event.key === "Enter" && player.easel.isOpen) {
      player.easel.touch(this.#place(at));
      player.easel.lift();
    } else if (event.key === "Enter") this.#pick(at, Infinity);
    else if (["+", "=", "-"].includes(event.key)) this.#zoom(event.key === "-" ? 2 : 0.5, at);
    else return;
    event.preventDefault();
  }

  // Moves the keyboard's cursor, and at the edge the window.
  #nudge(at, move) {
    if (this.#isRelief) return this.panel.relief.rotate(...move);
    const wanted = [at[0] + move[0], at[1] + move[1]];
    const kept = wanted.map((part) => clamp(part, 0, 1));
    const [x, y] = this.#place([wanted[0] - kept[0], wanted[1] - kept[1]]);
    this.player.set({ zoom: windowAt(x, y, this.player.view.zoom.span) });
    this.#byKeys = true;
    this.#point(kept);
  }

  draw() {
    const { view, easel, colours } = this.player;
    const { plot, at } = this;
    const isWhole = view.zoom === WHOLE;
    this.zoomOut.hidden = this.reset.hidden = isWhole;
    // Otherwise a finger on the picture scrolls the page.
    plot.canvas.classList.toggle("held", easel.isOpen || this.#isRelief || !isWhole);
    if (at && easel.isOpen)
      plot.circle(...at, easel.radius * plot.width, { stroke: colours.ink, width: 1 });
    if (at && this.#byKeys) {
      plot.segment([at[0], 0], [at[0], 1], colours.ink, 1, [3, 3]);
      plot.segment([0, at[1]], [1, at[1]], colours.ink, 1, [3, 3]);
    }
  }
}
