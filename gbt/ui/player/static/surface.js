// Paints the model of two columns in the chosen view.

import { changed } from "./dom.js";
import { blankImage } from "./dots.js";

export class Surface {
  #grids = new WeakMap();
  #truth = { values: null };

  constructor(player, plot) {
    Object.assign(this, { player, plot });
  }

  // `model` summed up to the current stage, for each pixel of the plot.
  grid(model) {
    const { view, stage, run } = this.player;
    const { width, height } = this.plot.canvas;
    if (!this.#grids.has(model)) this.#grids.set(model, {});
    const kept = this.#grids.get(model);
    if (changed(kept, view.zoom, width, height)) {
      kept.sums = model.grid(view.zoom, width, run.isCurve ? 1 : height);
    }
    return kept.sums.moveTo(stage);
  }

  // Returns the image, and in a view of differences their mean size.
  paint(view) {
    const image = blankImage(this.plot, this.player.colours);
    const pixels = new Uint32Array(image.data.buffer);
    if (view?.cell) this.#paintCells(pixels, view);
    else if (view?.truthPixel) pixels.set(this.#sampled(Uint32Array, view.truthPixel));
    else if (view?.against) return { image, difference: this.#paintDifference(pixels, view) };
    return { image };
  }

  #paintCells(pixels, view) {
    const grid = this.grid(this.player.run.model);
    const { width, height } = this.plot.canvas;
    const { columns, rows } = grid;
    const line = new Uint32Array(columns.count);
    for (let row = 0; row < height; row++) {
      const at = (height - 1 - row) * width;
      if (rows.ofPixel[row] === rows.ofPixel[row - 1]) {
        pixels.copyWithin(at, at + width, at + 2 * width);
        continue;
      }
      const first = rows.ofPixel[row] * columns.count;
      for (let cell = 0; cell < columns.count; cell++) line[cell] = view.cell(grid, first + cell);
      for (let column = 0; column < width; column++)
        pixels[at + column] = line[columns.ofPixel[column]];
    }
  }

  // Marks the pixels at which the predicted class changes.
  outline(image) {
    const { run, colours } = this.player;
    const { width, height, data } = image;
    const { predictions, cells, columns, rows } = this.grid(run.model);
    const decisions = new Uint8Array(cells);
    for (let cell = 0; cell < cells; cell++)
      decisions[cell] = run.model.decision(predictions, cell);
    const reach = Math.round(this.plot.density);
    for (let row = reach; row < height; row++) {
      const [here, below] = [row, row - reach].map((pixel) => rows.ofPixel[pixel] * columns.count);
      for (let column = reach; column < width; column++) {
        const across = columns.ofPixel[column];
        const decision = decisions[here + across];
        if (
          decision === decisions[below + across] &&
          decision === decisions[here + columns.ofPixel[column - reach]]
        )
          continue;
        const at = 4 * ((height - 1 - row) * width + column);
        for (let part = 0; part < 3; part++)
          data[at + part] += 0.8 * (colours.inkRgb[part] - data[at + part]);
      }
    }
  }

  #paintDifference(pixels, { against, reach, scale }) {
    const { run, colours, k } = this.player;
    const { width, height } = this.plot.canvas;
    const { outputs } = run.model;
    const ours = this.grid(run.model);
    const theirs = against.model && this.grid(against.model);
    const truth = against.truth && this.#sampled(Float64Array, against.truth);
    const [low, high] = scale.pair;
    let total = 0;
    for (let row = 0; row < height; row++) {
      for (let column = 0, at = (height - 1 - row) * width; column < width; column++, at++) {
        const other = truth
          ? truth[at]
          : theirs.predictions[theirs.cellAt(column, row) * outputs + k];
        const difference = ours.predictions[ours.cellAt(column, row) * outputs + k] - other;
        total += Math.abs(difference);
        pixels[at] = colours.pixelBetween(low, high, difference / reach);
      }
    }
    return total / pixels.length;
  }

  // A function of the truth at every pixel, from the top. It is the same at every stage.
  #sampled(Kind, at) {
    const { run, view, k } = this.player;
    const { width, height } = this.plot.canvas;
    const { x, y, span } = view.zoom;
    if (changed(this.#truth, Kind, run, k, view.zoom, width, height)) {
      const values = (this.#truth.values = new Kind(width * height));
      for (let row = 0; row < height; row++) {
        const up = y + span * (1 - (row + 0.5) / height);
        for (let column = 0; column < width; column++) {
          values[row * width + column] = at(x + (span * (column + 0.5)) / width, up);
        }
      }
    }
    return this.#truth.values;
  }
}
