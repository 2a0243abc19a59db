// The entry point. Streamlit calls it when the player appears and again after every refit.

import { element } from "./dom.js";
import { sameBytes } from "./numbers.js";
import { Player } from "./player.js";
import { unpack } from "./run.js";

const STYLES = ["layout.css", "controls.css", "charts.css"];
const players = new WeakMap();

async function start(root) {
  const load = (name) =>
    new Promise((onload, onerror) => {
      const href = new URL(name, import.meta.url);
      root.append(element("link", { rel: "stylesheet", href, onload, onerror }));
    });
  await Promise.all(STYLES.map(load));
  return new Player(root);
}

export default async function ({ parentElement, data, setTriggerValue }) {
  if (!players.has(parentElement)) players.set(parentElement, start(parentElement));
  const player = await players.get(parentElement);
  player.send = setTriggerValue;
  if (!sameBytes(data, player.bytes)) player.message = unpack((player.bytes = data));
  player.load(player.message);
  return () => player.close();
}
