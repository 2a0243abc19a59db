// @ts-check
// Makes a kind of player into a Streamlit component, whose picture follows the sliders.

import { element } from "./dom.js";
import { Live } from "./live.js";

/** @typedef {new (root: ShadowRoot) => any} Kind */

/** @param {Kind} Player @param {string[]} styles @param {ShadowRoot} root */
async function start(Player, styles, root) {
  /** @param {string} name */
  const load = (name) =>
    new Promise((onload, onerror) => {
      const href = new URL(name, import.meta.url);
      root.append(element("link", { rel: "stylesheet", href, onload, onerror }));
    });
  await Promise.all(styles.map(load));
  const player = new Player(root);
  player.live = new Live((message, isTrial) => {
    player.isTrial = player.element.toggleAttribute("data-trial", isTrial);
    player.load(message);
  });
  return player;
}

/**
 * Streamlit calls the result when the player appears, and after every run of the page.
 * @param {Kind} Player
 * @param {string[]} styles Their paths from this folder.
 */
export function entry(Player, styles) {
  const players = new WeakMap();
  /** @param {{ parentElement: ShadowRoot, data: Uint8Array, setTriggerValue: Function }} component */
  return async ({ parentElement: root, data, setTriggerValue }) => {
    if (!players.has(root)) players.set(root, start(Player, styles, root));
    const player = await players.get(root);
    player.send = setTriggerValue;
    player.live.receive(data);
    return () => {
      player.live.close();
      player.close();
    };
  };
}
