// Adds up leaf rectangles, over a picture and at the points. Going to another stage adds or takes
// away only the trees in between, and a rectangle costs the same whatever its size.

// Calls add(node, output, amount) for each leaf of the trees between two stages.
function eachLeafBetween(model, from, to, add) {
  const { starts, feature, value, outputs } = model;
  const sign = Math.sign(to - from);
  for (let tree = Math.min(from, to) * outputs; tree < Math.max(from, to) * outputs; tree++) {
    for (let node = starts[tree]; node < starts[tree + 1]; node++) {
      if (feature[node] < 0) add(node, tree % outputs, sign * value[node]);
    }
  }
}

// Groups the pixels along one side into cells that no threshold divides.
function cellsAlong({ places }, start, span, pixels) {
  const ofPixel = new Uint16Array(pixels);
  const ofRank = new Uint16Array(places.length + 2);
  let [count, rank] = [0, 0];
  for (let pixel = 0; pixel < pixels; pixel++) {
    const before = rank;
    while (places[rank] < start + (span * (pixel + 0.5)) / pixels) ofRank[++rank] = count;
    if (pixel === 0 || rank > before) count++;
    ofPixel[pixel] = count - 1;
  }
  ofRank.fill(count, rank + 1);
  return { ofPixel, ofRank, count };
}

// The model over a window, as a table of differences that is marked at each rectangle's corners.
export class GridSums {
  constructor(model, { x, y, span }, width, height) {
    this.model = model;
    this.columns = cellsAlong(model.x, x, span, width);
    this.rows = cellsAlong(model.y, y, span, height);
    this.cells = this.columns.count * this.rows.count;
    this.corners = new Float64Array(
      (this.columns.count + 1) * (this.rows.count + 1) * model.outputs,
    );
    this.scores = new Float64Array(this.cells * model.outputs);
    this.predictions = new Float64Array(this.scores.length);
    this.stage = null;
  }

  // Rows of pixels count from the bottom.
  cellAt(column, row) {
    return this.rows.ofPixel[row] * this.columns.count + this.columns.ofPixel[column];
  }

  moveTo(wanted) {
    const { model, corners, columns, rows, scores } = this;
    const { x, y, outputs, baseline } = model;
    const stage = Math.min(wanted, model.stages);
    const rate = model.weightAt(stage);
    if (stage === this.stage) return this;
    const stride = (columns.count + 1) * outputs;
    eachLeafBetween(model, this.stage ?? 0, stage, (node, k, amount) => {
      const left = columns.ofRank[x.low[node]] * outputs + k;
      const right = columns.ofRank[x.high[node]] * outputs + k;
      const bottom = rows.ofRank[y.low[node]] * stride;
      const top = rows.ofRank[y.high[node]] * stride;
      corners[bottom + left] += amount;
      corners[bottom + right] -= amount;
      corners[top + left] -= amount;
      corners[top + right] += amount;
    });
    const below = new Float64Array(stride);
    for (let row = 0; row < rows.count; row++) {
      for (let k = 0; k < outputs; k++) {
        for (let at = k, sum = 0; at < stride - outputs; at += outputs) {
          sum += below[at] += corners[row * stride + at];
          scores[row * (stride - outputs) + at] = baseline[k] + rate * sum;
        }
      }
    }
    model.predictions(scores, this.predictions);
    this.stage = stage;
    return this;
  }
}

// The model at each point. A line sweeps from left to right, and a Fenwick tree holds the
// rectangles that it crosses.
export class DotSums {
  constructor(model) {
    const { dots } = model.x;
    this.model = model;
    this.fromLeft = Uint32Array.from(dots.keys()).sort((a, b) => dots[a] - dots[b]);
    this.scores = new Float64Array(dots.length * model.outputs);
    for (let i = 0; i < this.scores.length; i++) this.scores[i] = model.baseline[i % model.outputs];
    this.sums = new Float64Array(this.scores.length);
    this.predictions = model.predictions(this.scores);
    this.stage = 0;
  }

  moveTo(stage) {
    if (stage === this.stage) return this;
    const { model, sums, scores, fromLeft } = this;
    const { x, y, outputs, starts, baseline } = model;
    const rate = model.weightAt(stage);
    const height = y.cuts.length + 1;

    // Each leaf's left and right sides, chained by the column in which they stand.
    const most = 2 * Math.abs(starts[stage * outputs] - starts[this.stage * outputs]) + 1;
    const last = new Uint32Array(x.cuts.length + 2);
    const [previous, nodes] = [new Uint32Array(most), new Uint32Array(most)];
    const [ks, amounts] = [new Uint16Array(most), new Float64Array(most)];
    let count = 0;
    const chain = (column, node, k, amount) => {
      previous[++count] = last[column];
      last[column] = count;
      nodes[count] = node;
      ks[count] = k;
      amounts[count] = amount;
    };
    eachLeafBetween(model, this.stage, stage, (node, k, amount) => {
      chain(x.low[node], node, k, amount);
      chain(x.high[node], node, k, -amount);
    });

    const crossed = new Float64Array((height + 1) * outputs);
    const addFrom = (row, k, amount) => {
      for (let at = row + 1; at <= height; at += at & -at) crossed[at * outputs + k] += amount;
    };
    let column = 0;
    for (const dot of fromLeft) {
      for (; column <= x.dots[dot]; column++) {
        for (let side = last[column]; side; side = previous[side]) {
          addFrom(y.low[nodes[side]], ks[side], amounts[side]);
          addFrom(y.high[nodes[side]], ks[side], -amounts[side]);
        }
      }
      for (let k = 0, i = dot * outputs; k < outputs; k++, i++) {
        for (let at = y.dots[dot] + 1; at > 0; at -= at & -at) sums[i] += crossed[at * outputs + k];
        scores[i] = baseline[k] + rate * sums[i];
      }
    }
    model.predictions(scores, this.predictions);
    this.stage = stage;
    return this;
  }
}
