// @ts-check

import assert from "node:assert/strict";
import { test } from "node:test";

import { wasClosed } from "../../gbt/ui/keeper/keeper.js";

const MINUTE = 60e3;
/** @type {[string, number, string, number, boolean][]} */
const RETURNS = [
  ["a reload", 0.1, "reload", 3, false],
  ["a reload once the server is up again", 20, "reload", 3, false],
  ["Back and at once Forward", 0.2, "back_forward", 3, false],
  ["Back from another site", 30, "back_forward", 4, false],
  ["a reopened tab", 2, "back_forward", 3, true],
  ["any return on the next day", 1440, "navigate", 9, true],
];

for (const [name, minutes, arrival, historyLength, isClosed] of RETURNS)
  test(name, () => {
    const left = { at: 0, historyLength: 3 };
    assert.equal(wasClosed(left, minutes * MINUTE, arrival, historyLength), isClosed);
  });

test("a tab that slept, and so never left", () =>
  assert.equal(wasClosed(undefined, 1440 * MINUTE, "back_forward", 3), false));
