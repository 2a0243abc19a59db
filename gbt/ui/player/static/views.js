// The ways to colour the surface. Each has a title, a scale, and a pixel for each cell or an
// amount for each pixel.

import { percent, short } from "./numbers.js";
import { truthAt } from "./run.js";

const SCORE_REACH = 4;
const DIFFERENCE_REACH = 0.25;

// A pinned run can be laid over this one if they show the same thing on the same axes.
export function isAlike(run, other) {
  const identity = ({ axes, classes, isCurve, targetName }) =>
    JSON.stringify([isCurve ? axes[0] : axes, classes, targetName]);
  return Boolean(other) && identity(run) === identity(other);
}

export function otherModels({ run, pinned }) {
  const pin = isAlike(run, pinned)
    ? [{ name: "pinned", title: "pinned", model: pinned.model }]
    : [];
  return [...run.overlays, ...pin];
}

function classViews({ run, colours, k }) {
  const { model, classes } = run;
  const paints = classes.map((entry) => colours.paintOf(entry));
  const pair = colours.pair(run, k);
  const [chance, shown] = [1 / classes.length, run.isMulticlass ? k : 1];
  const leading = (strength) => (grid, cell) => {
    const leader = model.decision(grid.predictions, cell);
    const level = strength(model.probability(grid.predictions, cell, leader));
    return colours.ramps[paints[leader]][Math.round(255 * Math.max(level, 0))];
  };
  const chances = run.isMulticlass ? null : { name: `P(${classes[1].name})`, pair, ends: [0, 1] };
  const ofClass = `class ${classes[shown].name}`;
  return {
    probability: {
      title: "Probability",
      isOutlined: true,
      cell: leading((p) => (p - chance) / (1 - chance)),
      scale: chances,
      sentence: run.isMulticlass ? "Colour is the likeliest class, fainter where unsure" : "",
    },
    decision: {
      title: "Decision",
      cell: leading(() => 0.55),
      sentence: "Colour is the predicted class",
    },
    score: {
      title: "Raw score",
      cell: (grid, cell) =>
        colours.pixelBetween(...pair, grid.scores[cell * model.outputs + k] / SCORE_REACH),
      scale: { name: "score", pair, ends: [-SCORE_REACH, SCORE_REACH] },
      sentence: `Colour is the sum of the trees for ${ofClass}`,
    },
    ...(run.truth && {
      truth: {
        title: "Truth",
        truthPixel(x, y) {
          let [leader, most] = [0, 0];
          for (let c = 0; c < classes.length; c++) {
            const p = truthAt(run.truth, classes[c].paint, x, y);
            if (p > most) [leader, most] = [c, p];
          }
          return colours.ramps[paints[leader]][
            Math.round((255 * Math.max(most - chance, 0)) / (1 - chance))
          ];
        },
        scale: chances,
        sentence: "Colour is the true probability, which no model can beat",
      },
    }),
  };
}

function regressionViews({ run, colours }) {
  const { middle, reach } = run.scale;
  const pixel = (value) => colours.pixelBetween(0, 1, (value - middle) / reach);
  const scale = {
    name: run.targetName,
    pair: [0, 1],
    ends: [middle - reach, middle + reach],
  };
  const prediction = { title: "Prediction", cell: (grid, cell) => pixel(grid.predictions[cell]), scale };
  const truthPixel = (x, y) => pixel(truthAt(run.truth, 0, x, y));
  return {
    prediction,
    relief: {
      title: "Prediction in 3-D",
      isRelief: true,
      scale,
      sentence: "Drag to turn the surface, which carries up to 1,000 dots",
    },
    ...(run.truth && {
      truth: { title: "Truth", truthPixel, scale, sentence: "Colour is the true function" },
    }),
  };
}

function differenceViews(player) {
  const { run, colours, k } = player;
  const reach = run.isRegression ? run.scale.reach / 2 : DIFFERENCE_REACH;
  const shown = run.classes[run.isMulticlass ? k : 1];
  const name = run.isRegression ? run.targetName : `P(${shown.name})`;
  const scale = {
    name: `Δ ${name}`,
    pair: colours.pair(run, k),
    ends: [-reach, reach],
  };
  const view = (title, against) => ({ title: `Model minus ${title}`, against, reach, scale });
  const truth = (x, y) => truthAt(run.truth, shown?.paint ?? 0, x, y);
  return Object.fromEntries([
    ...(run.truth ? [["error", view("truth", { truth })]] : []),
    ...otherModels(player).map(({ name, title, model }) => [name, view(title, { model })]),
  ]);
}

// The views that the current run allows, by their names in links. The first is the default.
export function viewsOf(player) {
  const { run } = player;
  if (!run.model || run.isCurve) return {};
  const views = {
    ...(run.isRegression ? regressionViews : classViews)(player),
    ...differenceViews(player),
  };
  if (player.isAmongRivals) for (const name of ["score", "relief", "truth"]) delete views[name];
  if (run.model.isMean) delete views.score;
  return views;
}

export function readout({ model, classes, isRegression, targetName }, grid, cell) {
  if (isRegression) return `${targetName} ≈ ${short(grid.predictions[cell], 4)}`;
  const k = classes.length > 2 ? model.decision(grid.predictions, cell) : 1;
  return `P(${classes[k].name}) = ${percent(model.probability(grid.predictions, cell, k))}`;
}
