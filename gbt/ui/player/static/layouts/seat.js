// @ts-check
// A stand-in for the player that has another model in its run, so that every panel can show it.

import { changed } from "../dom.js";
import { Playback } from "../playback.js";

export class Seat extends Playback {
  // Only the views that every kind of model has are offered.
  isAmongRivals = true;
  pinned = null;

  /** @param {any} player */
  constructor(player) {
    super();
    this.player = player;
    this.easel = player.easel;
    this.element = player.element;
  }

  /**
   * Before each drawing. A rival's run stays the same, and its picture too, through our refits.
   * @param {any} model
   */
  take(model = null) {
    const { run, colours } = this.player;
    if (changed(this, model, run.layouts.points, colours.paper, colours.ink)) {
      this.run = { ...run, model, overlays: [], otherLosses: [] };
      this.lit = null;
    }
    if (this.lit?.tree !== this.tree) this.lit = null;
  }

  get view() {
    return this.player.view;
  }

  get colours() {
    return this.player.colours;
  }

  get show() {
    return this.player.show;
  }

  get dot() {
    return this.player.dot;
  }

  get followed() {
    const { run, tree, dot } = this;
    if (dot === null || tree === null) return null;
    return run.model.leafHolding(tree, run.model.ranksOfDot(dot));
  }

  get lastStage() {
    return Math.min(super.lastStage, this.player.lastStage);
  }

  get chosenStage() {
    return Math.min(this.player.chosenStage, this.lastStage);
  }

  get stage() {
    return Math.min(this.player.stage, this.lastStage);
  }

  get k() {
    return this.player.k;
  }

  /** @param {object} choices */
  set(choices) {
    this.player.set(choices);
  }

  /** @param {number} stage */
  goTo(stage, k = this.view.tree_of) {
    this.player.goTo(stage, k);
  }

  /** @param {Playback["preview"]} preview */
  glance(preview) {
    this.player.glance(preview);
  }

  redraw() {
    this.player.redraw();
  }

  // A chosen point is ringed in every picture, and has no worksheet here.
  reveal() {}
}
