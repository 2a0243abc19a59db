// @ts-check
// Holds the tab's secret, and a sealed copy of its work for a server that has lost it.

/**
 * @typedef {{ at: number, historyLength: number }} Departure
 * @typedef {{ secret: string, record: string, hasWork: boolean, left?: Departure }} Tab
 * @typedef {{ parts: Record<string, Blob>, touched: number }} Copy
 * @typedef {{ secret: string, parts: string[], asks: boolean, forgets: string | null }} Message
 * @typedef {"fine" | "closed" | "unsaved" | "unreadable" | "full"} State
 */

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
const [KEY, STORE] = ["gbt-tab", "copies"];

/**
 * Browsers give a reopened tab its storage back, and call that Back or Forward. But a tab that has
 * really been to another site has a longer history to show for it.
 * @param {Departure | undefined} left @param {number} now
 * @param {string} arrival @param {number} historyLength
 */
export function wasClosed(left, now, arrival, historyLength) {
  if (!left) return false;
  const isReopened = arrival === "back_forward" && historyLength === left.historyLength;
  return now - left.at > (isReopened ? MINUTE : HOUR);
}

/** @template T @param {(store: IDBObjectStore) => IDBRequest<T>} ask @returns {Promise<T>} */
function onDisk(ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("gbt");
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore(STORE).createIndex("touched", "touched");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, "readwrite");
      const request = ask(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** A closed tab's copy can no longer be read, but takes room. */
async function dropOldCopies() {
  const old = IDBKeyRange.upperBound(Date.now() - 7 * DAY);
  for (const record of await onDisk((store) => store.index("touched").getAllKeys(old)))
    await onDisk((store) => store.delete(record));
}

class Keeper {
  #opened = /** @type {PerformanceNavigationTiming} */ (
    performance.getEntriesByType("navigation")[0]
  );
  /** @type {Tab | null} */
  #tab = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  /** @type {State} */
  #state = "fine";
  #queue = Promise.resolve();

  constructor() {
    if (wasClosed(this.#tab?.left, Date.now(), this.#opened.type, history.length)) {
      if (this.#tab?.hasWork) this.#state = "closed";
      this.#queue = this.#forget();
    }
    this.#note({ left: undefined });
    addEventListener("pageshow", ({ persisted }) => persisted && this.#note({ left: undefined }));
    addEventListener("pagehide", () => {
      this.#note({ left: { at: Date.now(), historyLength: history.length } });
      if (this.#tab) this.#ask("closing", { method: "POST", keepalive: true }).catch(() => {});
    });
    dropOldCopies().catch(() => {});
  }

  /** One message at a time. @param {Message} message @param {(report: object) => void} tell */
  hear(message, tell) {
    // A lost connection ends this turn, and the server speaks again when it is back.
    this.#queue = this.#queue.then(() => this.#answer(message, tell)).catch(console.warn);
  }

  /** @param {Message} message @param {(report: object) => void} tell */
  async #answer({ secret, parts, asks, forgets }, tell) {
    if (forgets === this.#tab?.secret) {
      await this.#forget();
      return location.replace(location.pathname); // The old connection held the upload too.
    }
    const record = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const tab = (this.#tab ??= { secret, record, hasWork: false });
    const before = this.#state;
    if (tab.secret === secret) await this.#save(tab, parts);
    else await this.#handBack(tab);
    const isNews = tab.secret !== secret || this.#state !== before || before === "closed";
    if (asks || isNews) tell({ secret: tab.secret, state: this.#state, connection: secret });
  }

  /** @param {Tab} tab @param {string[]} names */
  async #save(tab, names) {
    this.#note({ hasWork: names.length > 0 });
    if (!names.length) return this.#drop(tab);
    const held = await this.#copy(tab);
    /** @type {Copy} */
    const copy = { parts: {}, touched: Date.now() };
    for (const name of names) {
      const answer = held[name] ? null : await this.#ask(`parts/${name}`);
      if (answer && !answer.ok) return; // The work has changed again, and another message follows.
      copy.parts[name] = answer ? await answer.blob() : held[name];
    }
    try {
      await onDisk((store) => store.put(copy, tab.record));
      this.#state = "fine";
    } catch {
      await this.#drop(tab); // An older copy would bring back other work than was left.
      this.#state = "full";
    }
  }

  /** @param {Tab} tab */
  async #handBack(tab) {
    if (await (await this.#ask("held")).json()) return;
    const [parts, body] = [Object.entries(await this.#copy(tab)), new FormData()];
    for (const [name, part] of parts) body.append(name, part);
    if (tab.hasWork && !parts.length) this.#state = "unsaved";
    if ((await this.#ask("parts", { method: "POST", body })).ok) return;
    this.#state = "unreadable";
    await this.#ask("parts", { method: "POST", body: new FormData() });
  }

  /** @param {Tab} tab @returns {Promise<Copy["parts"]>} */
  async #copy(tab) {
    return (await onDisk((store) => store.get(tab.record)).catch(() => null))?.parts ?? {};
  }

  /** @param {Tab} tab */
  async #drop(tab) {
    await onDisk((store) => store.delete(tab.record)).catch(() => {});
  }

  async #forget() {
    const tab = this.#tab;
    this.#tab = null;
    sessionStorage.removeItem(KEY);
    if (tab) await this.#drop(tab);
  }

  /** @param {Partial<Tab>} changes */
  #note(changes) {
    if (this.#tab) sessionStorage.setItem(KEY, JSON.stringify(Object.assign(this.#tab, changes)));
  }

  /** Relative to the address first opened, so any proxy prefix works. @param {string} path */
  #ask(path, options = {}) {
    const headers = { "X-Tab-Secret": this.#tab?.secret ?? "" };
    return fetch(new URL(`kept/${path}`, this.#opened.name), { ...options, headers });
  }
}

/** @param {{ data: Message, setStateValue: (name: string, value: object) => void }} component */
export default function ({ data, setStateValue }) {
  const page = /** @type {{ gbtKeeper?: Keeper }} */ (globalThis);
  (page.gbtKeeper ??= new Keeper()).hear(data, (report) => setStateValue("report", report));
}
