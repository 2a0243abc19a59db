// @ts-check
// Two columns together: the whole model's surface over them, with the other columns averaged.

import { changed, element, fillMenu, menu, setText } from "../dom.js";
import { blankImage } from "../dots.js";
import { colourBar, key } from "../legend.js";
import { counted } from "../numbers.js";
import { Plot } from "../plot.js";
import { Answer } from "./answers.js";
import { cellText, layOut, PROBES } from "./columns.js";
import { drawRows, scatter } from "./crowd.js";
import { Sums } from "./sums.js";

/** The least room for a category's name, across and up. */
const BAND_PIXELS = [64, 17];

/** @typedef {import("./columns.js").Band} Band */

/** The cell under each pixel, or −1. @param {Band[]} bands @param {number} pixels */
function cellsOfPixels(bands, pixels) {
  const cells = new Int8Array(pixels).fill(-1);
  for (const { cell, from, to } of bands)
    cells.fill(cell, Math.round(from * pixels), Math.round(to * pixels));
  return cells;
}

export class PairPanel {
  /** @type {Sums | undefined} */
  #sums;

  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.answer = new Answer("pair", player);
    this.plot = new Plot("The model over two columns", () => player.redraw());
    this.menus = ["Across", "Up"].map((name, side) =>
      menu(
        name,
        `The column drawn ${side ? "from bottom to top" : "from left to right"}.`,
        (/** @type {string} */ place) => {
          const pair = [...this.answer.value.pair];
          if (pair[1 - side] === Number(place)) pair.reverse();
          else pair[side] = Number(place);
          player.set({ pair: pair.join("_") });
        },
      ),
    );
    this.legend = element("div.legend");
    this.caption = element("p.caption");
    this.tip = element("p.tip", { hidden: true });
    this.plot.area.append(this.tip);
    this.plot.canvas.onpointerleave = () => (this.tip.hidden = true);
    const tools = element("div.tools", {}, this.menus[0], "and", this.menus[1], this.legend);
    this.element = element("div.pair", {}, tools, this.plot.element, this.caption);
  }

  /** The predictions of each cell, `outputs` to a cell. @param {any} model */
  #predictions(model) {
    const { stage } = this.player;
    const [base, { outputs }] = [model.baseScores(stage), model];
    const scores = new Float64Array(PROBES * PROBES * outputs);
    /** @type {Sums} */ (this.#sums).at(stage).forEach((steps, k) => {
      const before = new Float64Array(PROBES);
      for (let across = 0; across < PROBES; across++) {
        for (let up = 0, sum = base[k]; up < PROBES; up++) {
          sum += before[up] += steps[across * PROBES + up];
          scores[(across * PROBES + up) * outputs + k] = sum;
        }
      }
    });
    return model.predictions(scores);
  }

  /** @param {any} model @param {Float64Array} predictions @param {number} cell */
  #pixel(model, predictions, cell) {
    const { run, colours, paints } = this.player;
    if (run.isRegression)
      return colours.pixelBetween(0, 1, (predictions[cell] - run.scale.middle) / run.scale.reach);
    if (!run.isMulticlass) return colours.pixelBetween(...paints, 2 * predictions[cell] - 1);
    const [leader, chance] = [model.decision(predictions, cell), 1 / model.outputs];
    const strength = (model.probability(predictions, cell, leader) - chance) / (1 - chance);
    return colours.pixelBetween(0, colours.paintOf(run.classes[leader]), Math.max(strength, 0));
  }

  draw() {
    const { player, plot } = this;
    const { run, view, stage, k, colours } = player;
    const found = this.answer.follow({ pair: view.pair });
    this.element.ariaBusy = String(this.answer.questions.isBusy);
    this.element.classList.toggle("waiting", !found);
    if (this.answer.refusal) setText(this.caption, this.answer.refusal);
    if (!found || !plot.width || !changed(this, found, stage, k, plot.size)) return;
    const { model, pair } = found;
    const columns = pair.map((/** @type {number} */ place) => run.columns[place]);
    const sides = [plot.width, plot.height].map((pixels, side) =>
      layOut(columns[side], pixels, Math.max(Math.floor(pixels / BAND_PIXELS[side]), 3)),
    );
    if (changed(this.menus, found)) {
      this.#sums = new Sums(found.surface, model);
      const names = (run.portable?.columns ?? model.ranking).map((/** @type {number} */ place) => [
        place,
        run.columns[place].name,
      ]);
      this.menus.forEach((each, side) => fillMenu(each, names, pair[side]));
      this.legend.replaceChildren(...this.#keys());
    }
    plot.label(
      ...sides.map(({ ticks, hidden }, side) => {
        const { title, unit } = columns[side];
        return {
          title: title + (unit ? ` (${unit})` : "") + (hidden ? `; ${hidden} rarer not shown` : ""),
          ticks,
        };
      }),
    );

    const predictions = this.#predictions(model);
    const palette = Uint32Array.from({ length: PROBES * PROBES }, (_, cell) =>
      this.#pixel(model, predictions, cell),
    );
    const context = plot.begin();
    const image = blankImage(plot, colours);
    const pixels = new Uint32Array(image.data.buffer);
    const [across, up] = [image.width, image.height].map((size, side) =>
      cellsOfPixels(sides[side].bands, size),
    );
    up.reverse().forEach((row, y) => {
      for (let x = 0; x < across.length && row >= 0; x++) {
        if (across[x] >= 0) pixels[y * across.length + x] = palette[across[x] * PROBES + row];
      }
    });
    context.putImageData(image, 0, 0);

    const places = Array.from(found.rows, (_, dot) => {
      const bands = sides.map(({ bands }, side) =>
        bands.find(({ cell }) => cell === found.cells[side][dot]),
      );
      const shares = [scatter(dot, 0.754878), scatter(dot, 0.56984)];
      const place = bands.map((band, side) =>
        band ? band.from + (0.1 + 0.8 * shares[side]) * (band.to - band.from) : NaN,
      );
      return place.some(Number.isNaN) ? null : place;
    });
    drawRows(player, plot, found, places);
    plot.canvas.onpointermove = (/** @type {PointerEvent} */ event) => {
      const cells = plot
        .positionOf(event)
        .map(
          (at, side) =>
            sides[side].bands.find(({ from, to }) => from <= at && at <= to)?.cell ?? -1,
        );
      this.tip.hidden = cells.includes(-1);
      if (this.tip.hidden) return;
      const figure = player.predictionText(
        predictions[(cells[0] * PROBES + cells[1]) * model.outputs + k],
      );
      this.tip.textContent = `${cells.map((cell, side) => cellText(columns[side], cell)).join(", ")}: ${figure} for ${player.aim}`;
    };
    setText(this.caption, this.answer.refusal || this.#sentence(found));
  }

  #keys() {
    const { run, colours, paints, aim } = this.player;
    if (run.isMulticlass)
      return run.classes
        .slice(0, 10)
        .map((/** @type {any} */ each) =>
          key("dot", colours.solid(colours.paintOf(each)), each.title),
        );
    const scale = run.isRegression
      ? { name: aim, ends: run.targetRange }
      : { name: `P(${run.classes[1].name})`, ends: [0, 1] };
    return [colourBar(colours, { ...scale, pair: paints, isOpen: run.isRegression })];
  }

  /** @param {{ pair: number[], strongest: number[] | null }} found */
  #sentence({ pair, strongest }) {
    const { columns, rules, isMulticlass } = this.player.run;
    const names = strongest?.map((place) => columns[place].name).join(" and ");
    const opening = !strongest
      ? "Up to the best stage no branch asks about two columns, so their effects only add up."
      : strongest.every((place) => pair.includes(place))
        ? "These two interact the most."
        : `The pair that interacts most is ${names}.`;
    const others = [...columns.keys()].filter(
      (place) => !pair.includes(place) && rules?.[place] !== "out",
    ).length;
    const averaged = others
      ? ` Splits on the ${others > 1 ? counted(others, "other column") : "other column"} are averaged, by the training rows that went each way.`
      : "";
    const dots = this.player.hasRows ? ` Dots are ${this.player.rowName}s: click one.` : "";
    return `${opening}${isMulticlass ? " Colour is the likeliest class." : ""}${averaged}${dots}`;
  }
}
