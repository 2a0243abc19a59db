// @ts-check
// The browser's part of the presenter view, which presenter.py lays out: the ways in and out.

import { tabAddress } from "./address.js";

const USUAL_CONTROLS = "rate,depth,trees";

/** The names of the controls to show, or null outside the presenter view. */
export const presented = () => new URLSearchParams(location.search).get("present")?.split(",") ?? null;

export function togglePresenter() {
  tabAddress().follow("present", presented() ? null : USUAL_CONTROLS);
}
