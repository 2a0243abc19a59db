// @ts-check
// Asks the page in view a question, which questions.py answers without running the page again.

/** @type {(token: string) => void} */
let introduce;
/** @type {Promise<string>} */
let token = new Promise((resolve) => (introduce = resolve));

/** @param {string} name What the server calls this connection. */
export function connect(name) {
  introduce(name);
  token = Promise.resolve(name);
}

/**
 * The answer's bytes, or else the words of a refusal. Neither, if the page has gone.
 * @typedef {{ bytes?: Uint8Array, refusal?: string }} Reply
 */

/** One question is under way at a time, and of those that wait only the newest is asked. */
export class Questions {
  /** @type {{ question: object, settle: (reply: Reply | null) => void } | null} */
  #waiting = null;
  isBusy = false;

  /** @param {string} name */
  constructor(name) {
    this.url = new URL(`../../ask/${name}`, import.meta.url);
  }

  /**
   * Replies come in the order of their questions. One that was never asked gets null.
   * @param {object} question
   * @returns {Promise<Reply | null>}
   */
  ask(question) {
    this.#waiting?.settle(null);
    return new Promise((settle) => {
      this.#waiting = { question, settle };
      if (!this.isBusy) this.#work();
    });
  }

  async #work() {
    this.isBusy = true;
    while (this.#waiting) {
      const { question, settle } = this.#waiting;
      this.#waiting = null;
      settle(await this.#send(question).catch(() => ({})));
    }
    this.isBusy = false;
  }

  /** @param {object} question @returns {Promise<Reply>} */
  async #send(question) {
    const headers = { "x-visitor": await token };
    const reply = await fetch(this.url, { method: "POST", headers, body: JSON.stringify(question) });
    if (reply.status === 422) return { refusal: await reply.text() };
    return reply.ok ? { bytes: new Uint8Array(await reply.arrayBuffer()) } : {};
  }
}
