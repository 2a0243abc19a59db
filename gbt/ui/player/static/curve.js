// The lines of a one-column regression: the running sum, the true function and other models.

import { key } from "./legend.js";
import { truthAt } from "./run.js";
import { otherModels } from "./views.js";

const DASHED = ["sklearn", "pinned"];

function lines(player) {
  const { run, colours } = player;
  const others = otherModels(player).map(({ name, title, model }) => {
    const isDashed = DASHED.includes(name);
    return {
      title,
      model,
      colour: colours.lineOf(name),
      dashes: isDashed ? [4, 4] : [],
      width: isDashed ? 1.5 : 2,
    };
  });
  const title = run.otherLosses.length ? run.settings.Loss : "running sum";
  const colour = colours.lineOf(run.loss);
  return [{ title, model: run.model, colour, dashes: [], width: 3 }, ...others];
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
      if (cell !== columns.ofPixel[pixel + 1])
        corners.push([(pixel + 1) / width, height(scores[cell])]);
    });
    plot.line(corners.length, (i) => corners[i], colour, thickness, dashes);
  }
}

export function curveKeys(player) {
  const keys = lines(player).map(({ title, colour, dashes }) =>
    key(dashes.length ? "dashed" : "line", colour, title),
  );
  return player.run.truth ? [...keys, key("line", player.colours.truth, "true function")] : keys;
}
