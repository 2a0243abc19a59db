// @ts-check
// The pinned run. The server keeps it, and hands it over apart from the run on screen.

import { sameBytes } from "./numbers.js";
import { readRun, unpack } from "./run.js";

/** It fires "change" when the server has another run pinned, or none. */
export const pin = Object.assign(new EventTarget(), { run: /** @type {unknown} */ (null) });

/** @type {Uint8Array | null} */
let received = null;

/** @param {{ data: Uint8Array | null }} component */
export default function ({ data }) {
  // Only news counts: a page that was under way when Pin was pressed still tells of no pin.
  if (sameBytes(data, received)) return;
  received = data;
  pin.run = data ? readRun(unpack(data)) : null;
  pin.dispatchEvent(new Event("change"));
}
