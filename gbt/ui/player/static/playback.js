// @ts-check
// What every player has: a run, the stage and the tree in view, and one redrawing a frame.

import { tabAddress } from "./address.js";
import { clamp } from "./numbers.js";

export class Playback {
  /** @type {any} */
  run = null;
  address = tabAddress();
  /** @type {{ stage: number, k?: number } | null} What is under the pointer on the loss curve. */
  preview = null;
  /** @type {{ node: number, veil: boolean, tree: number | null } | null} The node pointed at. */
  lit = null;
  #frame = 0;
  #closing = new AbortController();

  /**
   * A listener that ends with the player.
   * @param {EventTarget} target
   * @param {string} type
   * @param {(event: any) => void} listener
   */
  on(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.#closing.signal });
  }

  close() {
    this.#closing.abort();
  }

  /** @returns {Record<string, any>} */
  get view() {
    return this.address.view;
  }

  /** @returns {number} */
  get lastStage() {
    return this.run.model?.stages ?? 0;
  }

  // It opens at the best stage. The view keeps one beyond the last, for when there are more trees.
  get chosenStage() {
    return Math.min(this.view.stage ?? (this.run.model?.opening || Infinity), this.lastStage);
  }

  get stage() {
    return this.preview?.stage ?? this.chosenStage;
  }

  // Which of a stage's trees is shown, where there is one for each class.
  get k() {
    return Math.min(this.preview?.k ?? this.view.tree_of, (this.run.model?.outputs ?? 1) - 1);
  }

  /** @returns {number | null} */
  get tree() {
    return this.stage > 0 ? this.run.model.treeAt(this.stage, this.k) : null;
  }

  /** @param {object} choices */
  set(choices) {
    this.address.set(choices);
    this.redraw();
  }

  /** @param {number} stage */
  goTo(stage, k = this.view.tree_of) {
    this.preview = null;
    this.set({ stage: clamp(stage, 0, this.lastStage), tree_of: k });
  }

  /** @param {Playback["preview"]} preview */
  glance(preview) {
    this.preview = preview;
    this.redraw();
  }

  /** @param {number | null} node */
  light(node, veil = true) {
    this.lit = node === null ? null : { node, veil, tree: this.tree };
    this.redraw();
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.run) return;
    if (this.lit?.tree !== this.tree) this.lit = null;
    this.drawPanels();
  }

  drawPanels() {}
}
