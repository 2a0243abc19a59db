// @ts-check
// What a panel has to ask of answers.py, kept up to date with the run on screen.

import { changed } from "../dom.js";
import { Questions } from "../questions.js";
import { unpack } from "../run.js";

export class Answer {
  /** @type {any} The latest, with the `model` that it is about. */
  value = null;
  refusal = "";

  /** @param {string} name @param {import("./player.js").TablePlayer} player */
  constructor(name, player) {
    this.questions = new Questions(name);
    this.player = player;
  }

  /** It is asked only if it, or the run, is new. @param {object} question */
  follow(question) {
    const { run } = this.player;
    if (this.value?.digest !== run.digest) this.value = null;
    if (changed(this, run, JSON.stringify(question))) this.ask(question);
    return this.value;
  }

  /** @param {object} question @returns {Promise<boolean>} Whether it was answered. */
  async ask(question) {
    const { sliders, digest, model } = this.player.run;
    const reply = await this.questions.ask({ ...question, sliders, digest });
    if (!reply) return false;
    if (reply.bytes) this.value = { ...unpack(reply.bytes), model, digest };
    this.refusal = reply.bytes ? "" : (reply.refusal ?? "The server did not answer.");
    this.player.redraw();
    return Boolean(reply.bytes);
  }
}
