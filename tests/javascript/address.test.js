// @ts-check
import assert from "node:assert/strict";
import { test } from "node:test";

import { Address, withView } from "../../gbt/ui/player/static/address.js";

/** A tab with a history, and a timer that never fires by itself. @param {string} link */
function open(link) {
  const location = new URL(link, "http://localhost");
  const entries = [link];
  /** @param {number} replaced */
  const writer = (replaced) => (/** @type {unknown[]} */ ...[, , url]) => {
    location.href = String(url);
    entries.splice(entries.length - replaced, replaced, location.pathname + location.search);
  };
  const history = { pushState: writer(0), replaceState: writer(1) };
  const timers = { setTimeout: () => 1, clearTimeout() {} };
  const tab = Object.assign(new EventTarget(), { location, history }, timers);
  return {
    entries,
    address: new Address(/** @type {any} */ (tab)),
    act: () => tab.dispatchEvent(new Event("click")),
    push: (/** @type {string} */ url) => history.pushState({}, "", url),
    back() {
      entries.pop();
      location.href = new URL(entries[entries.length - 1], location).href;
      tab.dispatchEvent(new Event("popstate"));
    },
  };
}

test("a query keeps, sets or clears each part of the view, and no other choice", () => {
  const before = "rate=1&stage=5&show=all&point=3";
  assert.equal(withView("depth=3&stage=9&point=", before), "depth=3&stage=9&show=all");
});

test("one act is one entry, and the view that was not yet written stays in both", () => {
  const { entries, address, act, push } = open("/?rate=1");
  address.set({ stage: 4 });
  act();
  for (const url of ["/?rate=1", "/stages", "/stages?rate=1"]) push(url);
  assert.deepEqual(entries, ["/?rate=1&stage=4", "/stages?rate=1&stage=4"]);
  assert.equal(address.isExact, false);
});

test("Back brings its entry's view, which no late write, late page or correction undoes", () => {
  const { entries, address, act, push, back } = open("/data?stage=2");
  act();
  push("/");
  act();
  address.set({ stage: 8 });
  back();
  push("/data?data=uploaded");
  push("/compare");
  assert.deepEqual(entries, ["/data?data=uploaded&stage=2"]);
  assert.deepEqual([address.view.stage, address.isExact], [2, true]);
});
