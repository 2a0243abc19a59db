// @ts-check
// The address bar, which alone keeps the player's view. The server writes the other choices there,
// through Streamlit, which knows nothing of the view and adds a history entry at every write.
// So its writes pass through here.

import { readView, VIEW_NAMES, viewTexts } from "./view.js";

// Browsers limit how often the address may change.
const WRITE_INTERVAL = 250;
// A write takes some milliseconds, so the picture is drawn first.
const WRITE_DELAY = 50;
const HOME = new URL("../..", import.meta.url).pathname;
const ACTS = ["pointerup", "click", "keydown", "change", "drop"];

/**
 * The query with each part of the view that it names, an empty one being the default, and
 * otherwise the part that `before` has.
 * @param {string} query
 * @param {string} before
 */
export function withView(query, before) {
  const [merged, kept] = [new URLSearchParams(query), new URLSearchParams(before)];
  for (const name of VIEW_NAMES) {
    const text = merged.get(name) ?? kept.get(name);
    merged.delete(name);
    if (text) merged.set(name, text);
  }
  return merged.toString();
}

/**
 * The bare address opens a scene of its own, so the Playground at its defaults must name one.
 * @param {URL} url
 */
function keepExplicit(url) {
  if (!url.search && url.pathname.replace(/\/?$/, "/") === HOME) url.search = "data=circle";
}

/** @param {URL | Location} address */
const identity = ({ pathname, search }) => `${pathname} ${[...new URLSearchParams(search)].sort()}`;

/** It fires "move" when Back, Forward or a link has brought another view. */
export class Address extends EventTarget {
  /** Whether the view came with the address, and so was meant for the very run that it names. */
  isExact = true;
  /** @type {"act" | "step" | "return"} What came last: an act, its entry, or Back or Forward. */
  #last = "step";
  #window;
  #push;
  #replace;
  #timer = 0;
  #isHeld = false;
  #writtenAt = -Infinity;

  /** @param {Window} window */
  constructor(window) {
    super();
    const { history, location } = (this.#window = window);
    this.view = readView(location.search);
    this.#push = history.pushState.bind(history);
    this.#replace = history.replaceState.bind(history);
    history.pushState = (state, _, url) => this.#go(state, url, this.#last === "act");
    history.replaceState = (state, _, url) => this.#go(state, url, false);
    window.addEventListener("popstate", () => {
      this.#last = "return";
      this.#arrive();
    });
    const act = () => {
      this.#last = "act";
      this.isExact = false;
    };
    for (const type of ACTS) window.addEventListener(type, act, { capture: true });
  }

  /** @param {object} choices */
  set(choices) {
    Object.assign(this.view, choices);
    if (this.#isHeld) return;
    const wait = Math.max(this.#writtenAt + WRITE_INTERVAL - performance.now(), WRITE_DELAY);
    this.#timer ||= this.#window.setTimeout(() => this.write(), wait);
  }

  /** While a control is held, the view belongs to the step that letting go will add. */
  hold() {
    if (this.#timer) this.write();
    this.#isHeld = true;
  }

  release() {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    this.set({});
  }

  write() {
    const { history, location } = this.#window;
    this.#cancelWrite();
    const url = new URL(location.href);
    for (const [name, text] of viewTexts(this.view)) url.searchParams.set(name, text);
    url.search = withView(url.search, "");
    keepExplicit(url);
    if (identity(url) === identity(location)) return;
    this.#writtenAt = performance.now();
    this.#replace(history.state, "", url);
  }

  /**
   * A step to this address with one choice changed. The server reads it as it does after Forward.
   * @param {string} name
   * @param {string | null} text
   */
  follow(name, text) {
    this.write();
    const url = new URL(this.#window.location.href);
    if (text === null) url.searchParams.delete(name);
    else url.searchParams.set(name, text);
    keepExplicit(url);
    this.#push(this.#window.history.state, "", url);
    this.#window.dispatchEvent(new PopStateEvent("popstate"));
  }

  /**
   * Whatever one act of the visitor leads to is one step, however many writes it takes.
   * @param {unknown} state
   * @param {string | URL | null | undefined} target
   * @param {boolean} isNewStep
   */
  #go(state, target, isNewStep) {
    const { location } = this.#window;
    if (this.#timer) this.write();
    const url = new URL(target ?? location.href, location.href);
    // In a quick run of Backs, the answer to one may arrive after the next.
    if (this.#last === "return" && url.pathname !== location.pathname) return;
    const isLink = VIEW_NAMES.some((name) => url.searchParams.has(name));
    url.search = withView(url.search, location.search);
    keepExplicit(url);
    const isPush = isNewStep && identity(url) !== identity(location);
    (isPush ? this.#push : this.#replace)(state, "", url);
    if (isPush) this.#last = "step";
    if (isLink) this.#arrive();
  }

  #arrive() {
    this.#cancelWrite();
    this.view = readView(this.#window.location.search);
    this.isExact = true;
    this.dispatchEvent(new Event("move"));
  }

  #cancelWrite() {
    this.#window.clearTimeout(this.#timer);
    this.#timer = 0;
  }
}

/** @type {Address | undefined} */
let only;

/** The tab's address. page.js calls this on every page, with or without a player. */
export const tabAddress = () => (only ??= new Address(window));
