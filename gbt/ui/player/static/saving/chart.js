// @ts-check
// Saves a Plotly chart just as a player's picture is saved.

import { element, stylesheet } from "../dom.js";
import { pngFile, sharpness, svgFile } from "./files.js";
import { SaveMenu } from "./menu.js";
import { snapshot } from "./snapshot.js";

const THEME = ["background-color", "text-color", "primary-color", "button-radius", "base-radius", "font"];

/** @param {Element} chart @param {Element} themed An element that has Streamlit's colours. */
export async function offerChart(chart, themed) {
  const theme = getComputedStyle(themed);
  const menu = new SaveMenu(["png", "svg"], async (format) => {
    const picture = snapshot([chart], theme);
    const scale = sharpness(chart.clientWidth, chart.clientHeight);
    const file = format === "svg" ? svgFile(picture) : await pngFile(picture, scale);
    return [file, `${document.title.split(" · ")[0]} chart`];
  });
  const host = element("div");
  for (const name of THEME) host.style.setProperty(`--st-${name}`, theme.getPropertyValue(`--st-${name}`));
  const root = document.body.appendChild(host).attachShadow({ mode: "open" });
  await stylesheet(root, new URL("../controls.css", import.meta.url));
  root.append(menu.dialog);
  menu.dialog.onclose = () => host.remove();
  menu.open();
}
