// @ts-check
// Keeps a player's message in step with a slider that is held, or a stroke under way.
// Streamlit reports a slider only when it is let go, so until then live.py is asked instead.

import { tabAddress } from "./address.js";
import { Questions } from "./questions.js";
import { unpack } from "./run.js";

/**
 * `sliders` is what each slider said when it was made, and `signs` has a digest of each part.
 * @typedef {{ sliders: Record<string, string>, signs: Record<string, string> }} Stamps
 * @typedef {Stamps & Record<string, any>} Message
 */

const SLIDER = '.stElementContainer[class*="option_"]:has(.stSlider)';
/** The one attribute in which a slider tells its value while it is dragged. */
const VALUE = "aria-valuetext";

/** @param {Message} one @param {Message} other */
const isSame = (one, other) => JSON.stringify(one.signs) === JSON.stringify(other.signs);

/**
 * The whole of a message that came without the parts that `base` has.
 * @param {Message} news
 * @param {Message} base
 * @returns {Message}
 */
export function completed(news, base) {
  const kept = Object.keys(news.signs).map((name) => [name, base[name]]);
  return { ...Object.fromEntries(kept), ...news };
}

export class Live {
  /** @type {Message | null} What the page's last run sent. */
  #page = null;
  /** @type {Message | null} */
  #shown = null;
  /** @type {Map<string, Element>} The sliders touched since the page last agreed with them. */
  #touched = new Map();
  #isPressed = false;
  /** @type {{ points: number[][], isLifted: boolean } | null} */
  #stroke = null;
  /** @type {unknown[]} What was asked last. */
  #asked = [];
  /** Rises whenever the answers still to come are out of date. */
  #round = 0;
  #questions = new Questions("live");
  #address = tabAddress();
  #closing = new AbortController();
  #observer = new MutationObserver(() => this.#update());
  #show;

  /**
   * @param {(message: Message, isTrial: boolean) => void} show It gets the very same object again
   *   if nothing has changed. A trial is ahead of what the page has been told.
   */
  constructor(show) {
    this.#show = show;
    const options = { capture: true, signal: this.#closing.signal };
    for (const type of ["pointerdown", "keydown", "input"])
      addEventListener(type, (event) => this.#touch(event), options);
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, () => this.#letGo(), options);
    this.#observer.observe(document.body, { subtree: true, attributeFilter: [VALUE] });
  }

  close() {
    this.#round++;
    this.#closing.abort();
    this.#observer.disconnect();
    this.#address.release();
  }

  /** @param {Uint8Array} bytes What a run of the page has sent. */
  receive(bytes) {
    const page = (this.#page = unpack(bytes));
    if (this.#stroke?.isLifted) this.#stroke = null;
    this.#asked = [];
    this.#update();
    for (const [name, text] of this.#isPressed ? [] : this.#sliders())
      if (text === page.sliders[name]) this.#touched.delete(name);
  }

  /** @param {number[][]} points The drawing as it would be if the stroke ended here. */
  paint(points) {
    this.#stroke = { points, isLifted: false };
    this.#update();
  }

  lift() {
    if (this.#stroke) this.#stroke.isLifted = true;
  }

  /** @param {Event} event */
  #touch({ type, target }) {
    const slider = target instanceof Element ? target.closest(SLIDER) : null;
    const name = slider?.className.match(/option_(\w+)/)?.[1];
    if (!slider || !name || !this.#page || !(name in this.#page.sliders)) return;
    this.#touched.set(name, slider);
    this.#isPressed ||= type === "pointerdown";
    this.#address.isExact = false;
  }

  #letGo() {
    if (!this.#isPressed) return;
    this.#isPressed = false;
    this.#update();
  }

  /** @returns {[string, string][]} Each touched slider's name, and what it says now. */
  #sliders() {
    return [...this.#touched].flatMap(([name, slider]) => {
      const text = slider.isConnected && slider.querySelector("input")?.getAttribute(VALUE);
      return text ? [/** @type {[string, string]} */ ([name, text])] : [];
    });
  }

  #update() {
    const [page, sliders, drawing] = [this.#page, this.#sliders(), this.#stroke?.points];
    if (!page) return;
    const isAhead = Boolean(drawing) || sliders.some(([name, text]) => text !== page.sliders[name]);
    const wanted = isAhead ? [String(sliders), drawing] : [page, null];
    const isNew = wanted.some((part, place) => part !== this.#asked[place]);
    this.#asked = wanted;
    if (isAhead) this.#address.hold();
    if (isNew && isAhead) this.#ask({ sliders: Object.fromEntries(sliders), drawing });
    else if (isNew) {
      this.#round++;
      this.#display(page, false);
    }
    if (!isAhead && !this.#isPressed) this.#address.release();
  }

  /** @param {object} question */
  async #ask(question) {
    const [round, base] = [this.#round, /** @type {Message} */ (this.#shown ?? this.#page)];
    const reply = await this.#questions.ask({ ...question, has: base.signs });
    if (reply?.bytes && round === this.#round)
      this.#display(completed(unpack(reply.bytes), base), true);
  }

  /** @param {Message} message @param {boolean} isTrial */
  #display(message, isTrial) {
    const before = this.#shown;
    // At an earlier stage, more trees or fewer would look just the same.
    const { trees } = message.sliders;
    if (this.#touched.has("trees") && trees !== before?.sliders.trees && !this.#address.isExact)
      this.#address.set({ stage: Number(trees.replaceAll(",", "")) });
    this.#shown = before && isSame(before, message) ? before : message;
    this.#show(this.#shown, isTrial);
  }
}
