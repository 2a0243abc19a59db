// @ts-check
// Starts a player without Streamlit, from the cargo that document.py has put in the page.

import { element } from "../dom.js";
import { unpack } from "../run.js";
import { readView } from "../view.js";
import { tabAddress } from "./address.js";
import { answerFrom } from "./questions.js";

async function readCargo() {
  const text = atob(document.querySelector("#cargo")?.textContent ?? "");
  const squeezed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([squeezed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return unpack(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/** @param {new (root: ShadowRoot) => any} Player */
export async function start(Player) {
  const { message, answers, view, styles } = await readCargo();
  tabAddress().set(readView(view));
  if (!message.portable.canAsk) answerFrom(answers);
  const root = /** @type {HTMLElement} */ (document.querySelector("main")).attachShadow({ mode: "open" });
  root.append(element("style", {}, styles));
  const player = new Player(root);
  player.load(message);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => player.load(message);
}
