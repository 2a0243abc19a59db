// @ts-check
// Some held-out rows, each at its prediction. They drift apart as the model learns.

import { css } from "../colours.js";
import { changed } from "../dom.js";
import { dotColours } from "../dots.js";
import { clamp, percent, roundTicks } from "../numbers.js";
import { Plot } from "../plot.js";
import { Answer } from "./answers.js";

const REACH_PIXELS = 14;

/** The same even scatter from 0 to 1 at every frame. @param {number} dot */
export const scatter = (dot, step = 0.618034) => ((dot + 1) * step) % 1;

/**
 * Draws held-out rows that open when they are clicked.
 * @param {import("./player.js").TablePlayer} player
 * @param {Plot} plot
 * @param {{ rows: Uint32Array, target: Float64Array }} dots
 * @param {(number[] | null)[]} places
 */
export function drawRows(player, plot, dots, places) {
  const { run, colours } = player;
  const colourOf = dotColours({ ...run, dots }, colours);
  places.forEach(
    (place, dot) =>
      place &&
      plot.circle(place[0], place[1], 3, {
        fill: css(colourOf(dot)),
        stroke: colours.paper,
        width: 0.75,
      }),
  );
  plot.canvas.onclick = (/** @type {MouseEvent} */ event) => {
    const [x, y] = plot.positionOf(event);
    const distances = places.map((place) =>
      place ? Math.hypot((place[0] - x) * plot.width, (place[1] - y) * plot.height) : Infinity,
    );
    const nearest = distances.indexOf(Math.min(...distances));
    if (distances[nearest] <= REACH_PIXELS)
      player.explain(dots.rows[nearest], dots.target[nearest]);
  };
}

export class Crowd {
  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.answer = new Answer("crowd", player);
    this.plot = new Plot("Some rows, each at its prediction", () => player.redraw());
    this.element = this.plot.element;
    this.element.classList.add("crowd");
  }

  /** @param {number} marked The prediction of the row that is explained. */
  draw(marked) {
    const { player, plot } = this;
    const { run, stage, k, colours } = player;
    const dots = this.answer.follow({});
    if (!dots || !plot.width || !changed(this, dots, stage, k, marked, plot.size)) return;
    const { model, leaves, target } = dots;
    const [count, { outputs }] = [target.length, model];
    const scores = Float64Array.from(
      { length: count * outputs },
      (_, i) => model.baseline[i % outputs],
    );
    const weight = model.weightAt(stage);
    for (let tree = 0; tree < Math.min(stage, model.stages) * outputs; tree++) {
      for (let dot = 0; dot < count; dot++)
        scores[dot * outputs + (tree % outputs)] +=
          weight * model.step(tree, leaves[tree * count + dot]);
    }
    const predictions = model.predictions(scores);

    const { middle, reach } = run.scale;
    const [low, high] = run.isRegression
      ? [middle - 1.1 * reach, middle + 1.1 * reach]
      : [-0.02, 1.02];
    const across = (/** @type {number} */ value) =>
      clamp((value - low) / (high - low), 0.005, 0.995);
    const shown = run.isMulticlass ? k : 1;
    const up = (/** @type {number} */ dot) =>
      run.isRegression
        ? 0.08 + 0.84 * across(target[dot])
        : (target[dot] === shown ? 0.56 : 0.08) + 0.36 * scatter(dot);
    const lanes = run.isRegression
      ? [
          [0.2, "low"],
          [0.8, "high"],
        ]
      : [
          [0.26, run.isMulticlass ? "others" : run.classes[0].name],
          [0.74, run.classes[shown].name],
        ];
    const ticks = run.isRegression
      ? roundTicks(low, high, 5)
      : [0, 0.25, 0.5, 0.75, 1].map((chance) => [across(chance), percent(chance)]);
    const title = `${run.isRegression ? "predicted" : "probability of"} ${player.aim}: click a ${player.rowName}`;
    plot.label({ title, ticks }, { title: "really", ticks: lanes });
    plot.begin();
    drawRows(
      player,
      plot,
      dots,
      Array.from({ length: count }, (_, dot) => [across(predictions[dot * outputs + k]), up(dot)]),
    );
    plot.segment([across(marked), 0], [across(marked), 1], colours.ink, 2);
  }
}
