// @ts-check
// Makes a file of one of a player's pictures, drawn again as sharp as the file needs.

import { whole } from "../numbers.js";
import { Plot } from "../plot.js";
import { Animation, pngFile, sharpness, svgFile } from "./files.js";
import { snapshot } from "./snapshot.js";
import { traced } from "./trace.js";

const MOST_FRAMES = 30;
const PATIENCE_MS = 30_000;

/** From 0 to `last`, closest together at the start, where trees change the most. @param {number} last */
export function frameStages(last) {
  const count = Math.min(last + 1, MOST_FRAMES);
  const stages = [0];
  while (stages.length < count) {
    const [before, left] = [stages[stages.length - 1], count - stages.length];
    stages.push(Math.max(before + 1, before && Math.round(before * (last / before) ** (1 / left))));
  }
  return stages;
}

/** @param {any} player @param {() => boolean} isShown Some pictures wait for the server. */
async function drawn(player, isShown) {
  const end = performance.now() + PATIENCE_MS;
  do {
    if (performance.now() > end) throw new Error("The server did not answer.");
    player.draw();
    // New labels may change the size of a plot, which is then drawn again.
    await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  } while (!isShown());
  player.draw();
}

/** What an animation goes through: the stages, or the steps inside one tree. @param {any} player */
function course(player) {
  const inside = player.layouts?.name === "inside" && player.layouts.board;
  if (!inside) return { name: "stage", last: player.lastStage, shown: () => Number(player.element.dataset.stage) };
  return { name: "split", last: inside.nodes.length - 1, shown: () => inside.answer.step };
}

/**
 * @param {any} player
 * @param {Element[]} parts As `snapshot` takes them.
 * @param {import("./menu.js").Format} format
 * @param {(done: number, count: number) => void} report It may throw, to stop.
 */
export async function pictureFile(player, parts, format, report) {
  const picture = () => {
    const title = `Stage ${whole(player.stage)} of ${whole(player.lastStage)}`;
    return snapshot(parts, getComputedStyle(player.element), title);
  };
  const { clientWidth, clientHeight } = parts[0];
  const density = format === "gif" ? 1.5 : sharpness(clientWidth, clientHeight);
  const { stage, split } = player.view;
  player.transport.pause();
  Plot.saving = { density, traced };
  try {
    await drawn(player, () => true);
    if (format !== "gif") return format === "svg" ? svgFile(picture()) : await pngFile(picture(), density);
    const [animation, { name, last, shown }] = [new Animation(), course(player)];
    const steps = frameStages(last);
    for (const [done, step] of steps.entries()) {
      report(done, steps.length);
      player.set({ [name]: step });
      await drawn(player, () => shown() === step);
      await animation.add(picture(), step === last);
    }
    return animation.file;
  } finally {
    Plot.saving = null;
    player.set({ stage, split });
  }
}
