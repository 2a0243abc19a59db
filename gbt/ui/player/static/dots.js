// The points: which are shown, how large, and how they are stamped into an image.
// Ten thousand canvas arcs would take longer than a frame, so their pixels are set directly.

import { mix } from "./colours.js";
import { clamp } from "./numbers.js";

export function shownDots({ dots }, show) {
  const wanted = { train: [0], test: [1], all: [0, 1], none: [] }[show];
  return Uint32Array.from(dots.x.keys()).filter((dot) => wanted.includes(dots.isTest[dot]));
}

// What is left to learn at each point: for classes, the probability its own class still lacks.
export function residuals({ model, dots, isRegression }, stage) {
  const { predictions } = model.dotSums.moveTo(stage);
  const left = new Float64Array(dots.target.length);
  for (let dot = 0; dot < left.length; dot++) {
    const target = dots.target[dot];
    left[dot] = isRegression
      ? target - predictions[dot]
      : 1 - model.probability(predictions, dot, target);
  }
  return left;
}

export function mistakes({ model, dots }, stage) {
  const { predictions } = model.dotSums.moveTo(stage);
  return dots.target.map((target, dot) => model.decision(predictions, dot) !== target);
}

// The radius in pixels at which `count` points cover a modest share of a plot.
export function usualRadius(plot, count) {
  return clamp(0.21 * Math.sqrt((plot.width * plot.height) / count), 0.8, 3.5 + plot.height / 400);
}

// A function from a point to its colour.
export function dotColours(run, colours) {
  const { target } = run.dots;
  if (run.isCurve) return () => colours.rgb[0];
  if (!run.isRegression) {
    const table = run.classes.map((entry) => colours.dot(colours.paintOf(entry)));
    return (dot) => table[target[dot]];
  }
  const neutral = mix(colours.paperRgb, colours.inkRgb, 0.2);
  const table = Array.from({ length: 65 }, (_, i) =>
    mix(neutral, colours.dot(+(i > 32)), Math.abs(i / 32 - 1)),
  );
  const { middle, reach } = run.scale;
  return (dot) => table[Math.round(32 + 32 * clamp((target[dot] - middle) / reach, -1, 1))];
}

// A disc with soft edges, in the image's own pixels.
export function stamp({ data, width, height }, x, y, radius, colour, opacity = 1) {
  const reach = radius + 0.5;
  const left = Math.max(Math.floor(x - radius), 0);
  const right = Math.min(Math.ceil(x + radius), width);
  const bottom = Math.min(Math.ceil(y + radius), height);
  for (let row = Math.max(Math.floor(y - radius), 0); row < bottom; row++) {
    const dy = row + 0.5 - y;
    for (let column = left; column < right; column++) {
      const dx = column + 0.5 - x;
      const inside = reach - Math.sqrt(dx * dx + dy * dy);
      if (inside <= 0) continue;
      const share = inside < 1 ? inside * opacity : opacity;
      const at = 4 * (row * width + column);
      data[at] += share * (colour[0] - data[at]);
      data[at + 1] += share * (colour[1] - data[at + 1]);
      data[at + 2] += share * (colour[2] - data[at + 2]);
    }
  }
}

// Stamps the `shown` points of the player's run at the positions that place(dot) gives.
export function stampDots(image, plot, player, shown, place) {
  const { run, view, colours, stage } = player;
  const { width, height } = image;
  const density = width / plot.width;
  const usual = density * usualRadius(plot, shown.length * view.zoom.span ** (run.isCurve ? 1 : 2));
  const left = run.model && view.sized ? residuals(run, stage) : null;
  const wrong = run.model && view.mistakes && !run.isRegression ? mistakes(run, stage) : null;
  const colourOf = dotColours(run, colours);
  const fullResidual = run.isRegression ? run.scale.reach : 1;
  const rim = usual > 2 * density ? density : 0;
  const hollowTests = player.show === "all";
  for (const dot of shown) {
    const [across, up] = place(dot);
    const [x, y] = [across * width, (1 - up) * height];
    const share = left ? Math.min(Math.abs(left[dot]) / fullResidual, 1) : 0.25;
    // The area grows in step with the residual, from a least size that can still be seen.
    const radius = usual * Math.sqrt((rim ? 0.5 : 0.3) + 2.8 * share);
    if (wrong?.[dot])
      stamp(image, x, y, radius + Math.max(0.35 * usual, 0.7 * density), colours.inkRgb);
    else if (rim) stamp(image, x, y, radius + rim, colours.paperRgb, 0.85);
    stamp(image, x, y, radius, colourOf(dot));
    if (hollowTests && run.dots.isTest[dot]) stamp(image, x, y, 0.55 * radius, colours.paperRgb);
  }
}

// An opaque image of the plot's size, reused from frame to frame.
export function blankImage(plot, colours) {
  const { width, height } = plot.canvas;
  if (plot.image?.width !== width || plot.image.height !== height)
    plot.image = new ImageData(width, height);
  new Uint32Array(plot.image.data.buffer).fill(colours.ramps[0][0]);
  return plot.image;
}
