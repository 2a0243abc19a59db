// @ts-check
// Stands in for ../questions.js. A saved page looks its answers up, and a notebook asks its kernel.

/** @typedef {import("../questions.js").Reply} Reply */

/** @type {Record<string, Uint8Array> | null} By a question's name and its subject, if it has one. */
let known = null;
/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let count = 0;

/** @param {Record<string, Uint8Array>} answers */
export function answerFrom(answers) {
  known = answers;
}

// The notebook around this frame passes questions on, in widget.js.
addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  waiting.get(data?.number)?.(data.reply);
  waiting.delete(data?.number);
});

export class Questions {
  #open = 0;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  get isBusy() {
    return this.#open > 0;
  }

  /** @param {any} question @returns {Promise<Reply>} */
  async ask(question) {
    const { name } = this;
    if (known) {
      const bytes = known[`${name} ${question[name] ?? ""}`.trim()];
      return bytes ? { bytes } : { refusal: "This file does not hold that." };
    }
    this.#open++;
    const reply = new Promise((settle) => waiting.set(++count, settle));
    parent.postMessage(JSON.stringify({ number: count, name, question }), "*");
    return reply.finally(() => this.#open--);
  }
}
