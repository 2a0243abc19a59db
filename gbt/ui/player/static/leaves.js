// How a tree's leaves are coloured and painted, alike in the tree panel, the diagram and the strip.

import { clamp } from "./numbers.js";

const reaches = new WeakMap();

// All trees share one scale, centred on zero, that ends at the first stage's largest leaf value.
// A rare class's first steps can be huge, and would leave every other tree blank.
const LONGEST_CLASS_REACH = 4;

export function leafReach({ model, isRegression }) {
  if (!reaches.has(model)) {
    const first = Array.from({ length: model.outputs }, (_, tree) => model.leaves(tree)).flat();
    const largest = first.reduce((most, leaf) => Math.max(most, Math.abs(model.value[leaf])), 0);
    reaches.set(model, Math.min(largest || 1, isRegression ? Infinity : LONGEST_CLASS_REACH));
  }
  return reaches.get(model);
}

// By the square root, or the small steps of late trees could not be seen beside the first.
export const emphasised = (amount) => Math.sign(amount) * Math.sqrt(Math.abs(amount));

// A leaf of an average is a prediction by itself, and is coloured like one.
export const predictionOf = ({ model }, tree, leaf) =>
  Math.max(model.baseline[tree % model.outputs] + model.value[leaf], model.isRegression ? -Infinity : 0);

export function predictionScale({ isRegression, isMulticlass, scale, targetName, classes }, k) {
  if (!isRegression) return { name: `P(${classes[isMulticlass ? k : 1].name})`, ends: [0, 1] };
  return { name: targetName, ends: [scale.middle - scale.reach, scale.middle + scale.reach] };
}

function leafAmount(run, tree, leaf) {
  if (!run.model.isAverage) return emphasised(run.model.value[leaf] / leafReach(run));
  const { middle, reach } = run.scale ?? { middle: 0.5, reach: 0.5 };
  return (predictionOf(run, tree, leaf) - middle) / reach;
}

export function leafColour({ run, colours }, tree, leaf) {
  const { model } = run;
  const amount = leafAmount(run, tree, leaf);
  return colours.between(colours.pair(run, tree % model.outputs), amount);
}

// Fills and outlines each leaf's rectangle(box), given as [x, y, width, height].
export function paintLeaves(context, player, tree, rectangle) {
  const { model } = player.run;
  context.beginPath();
  for (const leaf of model.leaves(tree)) {
    const [x, y, width, height] = rectangle(model.box(leaf));
    context.fillStyle = leafColour(player, tree, leaf);
    context.fillRect(x, y, width, height);
    context.moveTo(x, y);
    context.lineTo(x, y + height);
    context.lineTo(x + width, y + height);
  }
  Object.assign(context, { strokeStyle: player.colours.faint, lineWidth: 0.75 });
  context.stroke();
}

// The leaves of a one-column tree from the left, as the corners [place, value] of a staircase.
export function staircase(model, tree) {
  const leaves = model.leaves(tree).sort((a, b) => model.x.low[a] - model.x.low[b]);
  return leaves.flatMap((leaf) =>
    model
      .box(leaf)
      .slice(0, 2)
      .map((place) => [clamp(place, 0, 1), model.value[leaf]]),
  );
}
