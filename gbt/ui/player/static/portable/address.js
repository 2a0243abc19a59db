// @ts-check
// Stands in for ../address.js. The view is kept in memory, since a frame has no address of its own.

import { readView } from "../view.js";

const address = Object.assign(new EventTarget(), {
  isExact: true,
  view: readView(""),
  /** @param {object} choices */
  set(choices) {
    Object.assign(address.view, choices);
  },
});

export const tabAddress = () => address;
