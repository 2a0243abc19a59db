// The line along which the truly likeliest class changes, traced through the truth's grid.

import { inWindow } from "./view.js";

const traced = new WeakMap();

function trace({ shape: [classes, height, width], levels }) {
  const level = (k, cell) => levels[k * width * height + cell];
  const leaders = Uint8Array.from({ length: width * height }, (_, cell) => {
    let best = 0;
    for (let k = 1; k < classes; k++) if (level(k, cell) > level(best, cell)) best = k;
    return best;
  });
  // Where, between the centres of two cells, their leaders are equally likely.
  const crossing = (from, to) => {
    const lead = (cell) => level(leaders[from], cell) - level(leaders[to], cell);
    const share = lead(from) / (lead(from) - lead(to));
    const along = (a, b, size) => (a + share * (b - a) + 0.5) / size;
    return [
      along(from % width, to % width, width),
      along(Math.floor(from / width), Math.floor(to / width), height),
    ];
  };
  const segments = [];
  for (let cell = 0; cell < width * (height - 1); cell++) {
    if (cell % width === width - 1) continue;
    const around = [cell, cell + 1, cell + width + 1, cell + width, cell];
    const ends = [0, 1, 2, 3]
      .filter((i) => leaders[around[i]] !== leaders[around[i + 1]])
      .map((i) => crossing(around[i], around[i + 1]));
    const middle = [0, 1].map(
      (side) => ends.reduce((sum, end) => sum + end[side], 0) / ends.length,
    );
    segments.push(...(ends.length === 2 ? [ends] : ends.map((end) => [end, middle])));
  }
  return segments;
}

export function drawBoundary(plot, truth, window, colour, paper) {
  if (!traced.has(truth)) traced.set(truth, trace(truth));
  const { context } = plot;
  const pixel = (place) => plot.pixel(...inWindow(window, ...place));
  context.beginPath();
  for (const [from, to] of traced.get(truth)) {
    context.moveTo(...pixel(from));
    context.lineTo(...pixel(to));
  }
  context.lineCap = "square";
  plot.stroke(paper, 4.5);
  plot.stroke(colour, 2.5);
}
