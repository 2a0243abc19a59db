// The lines of a one-column regression: the running sum, the true function and other models.

import { key } from "./dom.js";
import { truthAt } from "./run.js";
import { otherModels } from "./views.js";

const DASHED = ["sklearn", "pinned"];

function lines(player) {
  const { run, colours } = player;
  const spare = [0, 2, 6].map((index) => colours.series[index]);
  const others = otherModels(player).map(({ name, title, model }) => {
    const colour = { sklearn: colours.ink, pinned: colours.train }[name] ?? spare.shift();
    return { title, model, colour, dashes: DASHED.includes(name) ? [4, 4] : [], width: 1.5 };
  });
  const title = run.settings.Loss?.toLowerCase() ?? "running sum";
  const isRivalled = spare.length < 3;
  const ours = { title: isRivalled ? title : "running sum", model: run.model, dashes: [], width: 3 };
  return [{ ...ours, colour: colours.solid(1) }, ...others];
}

export function drawCurves(plot, player, surface) {
  const { run, view, colours } = player;
  const { low, high } = run.axes[1];
  const { width } = plot.canvas;
  const height = (value) => (value - low) / (high - low);
  if (run.truth) {
    const truth = (across) => truthAt(run.truth, 0, view.zoom.x + view.zoom.span * across, 0);
    plot.line(width + 1, (i) => [i / width, height(truth(i / width))], colours.truth, 1.5);
  }
  for (const { model, colour, width: thickness, dashes } of lines(player)) {
    const { scores, columns } = surface.grid(model);
    const corners = [];
    columns.ofPixel.forEach((cell, pixel) => {
      if (cell !== columns.ofPixel[pixel - 1]) corners.push([pixel / width, height(scores[cell])]);
      if (cell !== columns.ofPixel[pixel + 1]) corners.push([(pixel + 1) / width, height(scores[cell])]);
    });
    plot.line(corners.length, (i) => corners[i], colour, thickness, dashes);
  }
}

export function curveKeys(player) {
  const keys = lines(player).map(({ title, colour, dashes }) => key(dashes.length ? "dashed" : "line", colour, title));
  return player.run.truth ? [...keys, key("line", player.colours.truth, "true function")] : keys;
}
