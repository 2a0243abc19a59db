// What the visitor is looking at, and how the address keeps it. Scrubbing rewrites the address in
// place; the server hears of it only when the visitor is about to leave the page.

import { clamp } from "./numbers.js";

export const MOST_ZOOM = 64;
export const WHOLE = { x: 0, y: 0, span: 1 };

const count = (text) => (/^-?\d+(\.\d*)?$/.test(text) ? Math.max(Math.trunc(text), 0) : undefined);
const flag = (text) => (/^(true|false)$/i.test(text) ? /true/i.test(text) : undefined);
const word = (text) => (/^[a-z_]+$/.test(text) ? text : undefined);

export function windowAt(x, y, wanted) {
  const span = clamp(wanted, 1 / MOST_ZOOM, 1);
  const tidy = (value) => Number(value.toFixed(4));
  if (span === 1) return WHOLE;
  return { x: tidy(clamp(x, 0, 1 - span)), y: tidy(clamp(y, 0, 1 - span)), span: tidy(span) };
}

// Where a place on the unit square lies in a zoomed window, and the way back.
export const inWindow = ({ x, y, span }, across, up) => [(across - x) / span, (up - y) / span];
export const fromWindow = ({ x, y, span }, across, up) => [x + span * across, y + span * up];

function readWindow(text) {
  const parts = text.split("_").map(Number);
  return parts.length === 3 && parts.every(Number.isFinite) ? windowAt(...parts) : undefined;
}

// Each name in links, with its default and how to read it. component.py lists the same names.
const FIELDS = {
  stage: [null, count],
  view: ["probability", word],
  show: ["train", (text) => (["train", "test", "all", "none"].includes(text) ? text : undefined)],
  sized: [true, flag],
  mistakes: [false, flag],
  boundary: [false, flag],
  tree_of: [0, count],
  zoom: [WHOLE, readWindow],
  point: [null, count],
};
const NAMES = Object.keys(FIELDS);

export class View {
  #path = location.pathname;
  // The texts that were last seen in the address, and those that the server holds.
  #seen = {};
  #told = {};
  // All that the address has held since: the server may have picked up any of it.
  #old = new Set();

  constructor() {
    this.follow();
  }

  reset(name) {
    this[name] = FIELDS[name][0];
  }

  #text(name) {
    const value = this[name];
    if (value === FIELDS[name][0]) return null;
    return name === "zoom" ? Object.values(value).join("_") : String(value);
  }

  // Takes what a link or a preset has put in the address, and says whether there was anything.
  // The server also writes back what it holds, which is older than what is on screen.
  follow({ evenIfOld = false } = {}) {
    if (location.pathname !== this.#path) return false;
    const address = new URLSearchParams(location.search);
    const news = NAMES.filter((name) => {
      const text = address.get(name);
      return text !== this.#seen[name] && (evenIfOld || !this.#old.has(`${name}=${text}`));
    });
    for (const name of news) {
      const [fallback, read] = FIELDS[name];
      this.#seen[name] = this.#told[name] = address.get(name);
      this[name] = read(address.get(name) ?? "") ?? fallback;
    }
    if (news.length) this.#forget();
    return news.length > 0;
  }

  publish() {
    if (location.pathname !== this.#path) return;
    const address = new URL(location);
    for (const name of NAMES) {
      const text = (this.#seen[name] = this.#text(name));
      this.#old.add(`${name}=${text}`);
      if (text === address.searchParams.get(name)) continue;
      if (text === null) address.searchParams.delete(name);
      else address.searchParams.set(name, text);
    }
    if (address.href !== location.href) history.replaceState(history.state, "", address);
  }

  // The texts for the server, if it does not have them yet.
  untold() {
    this.publish();
    if (this.#old.size === NAMES.length) return null;
    this.#told = { ...this.#seen };
    this.#forget();
    return this.#told;
  }

  #forget() {
    this.#old = new Set(NAMES.map((name) => `${name}=${this.#told[name]}`));
  }
}
