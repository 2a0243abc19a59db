// @ts-check
// What every page has, with or without a player: the address, Esc, and the charts' camera buttons.

import { tabAddress } from "./address.js";
import { presented, togglePresenter } from "./presenter.js";
import { connect } from "./questions.js";

const CAMERA = '.modebar-btn[data-title^="Download plot"]';
const CAMERA_HELP = "Save or present";
/** @type {Element} */
let themed;
const narrow = matchMedia("(max-width: 767.98px)");

addEventListener("keydown", ({ key, defaultPrevented }) => {
  if (key === "Escape" && !defaultPrevented && presented()) togglePresenter();
});

/** @param {Event} event */
async function takeOverCamera(event) {
  const camera = event.target instanceof Element && event.target.closest(`${CAMERA}, .modebar-btn.camera`);
  if (!camera) return;
  camera.classList.add("camera");
  for (const name of ["data-title", "aria-label"]) camera.setAttribute(name, CAMERA_HELP);
  if (event.type !== "click") return;
  event.stopPropagation();
  const chart = /** @type {Element} */ (camera.closest(".svg-container"));
  (await import("./saving/chart.js")).offerChart(chart, themed);
}
for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, takeOverCamera, { capture: true });

/** @param {{ data: string, parentElement: Element, setTriggerValue: Function }} component */
export default function ({ data, parentElement, setTriggerValue }) {
  themed = parentElement;
  connect(data);
  tabAddress();
  // At this width other sliders come into view, which only a run of the page brings up to date.
  narrow.onchange = () => setTriggerValue("turned", true);
}
