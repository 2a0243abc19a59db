// The current tree as a diagram. Only as many levels as can be read are shown at once. A deeper
// branch is folded, with a chip for each leaf if there is room. It opens when it is clicked, or
// when a leaf that has no chip is pointed at on a surface.

import { valueLabel } from "./axis.js";
import { button, changed, element, setText, svg } from "./dom.js";
import { leafColour, predictionOf } from "./leaves.js";
import { clamp, counted, percent, signed, short, whole } from "./numbers.js";

const SLOT_PIXELS = 33;
const LEVEL_PIXELS = 42;
const MOST_CHIPS = 8;

// What stands for a column whose name does not fit: its direction in the picture.
const DIRECTIONS = ["↔\ufe0e", "↕\ufe0e"];
const LETTER_PIXELS = 6.3;
// How many categories a rule lists, and the lengths that a question tries in turn.
const MOST_CATEGORIES = 4;
const LIST_LENGTHS = [8, MOST_CATEGORIES, 2];

// The cuts on either side of a node, undefined where it is open.
const boundsOf = ({ cuts, low, high }, node) => [cuts[low[node] - 1], cuts[high[node] - 1]];

// The categories between two cuts.
function categoriesBetween({ categories }, [from = -1, to = Infinity], most = MOST_CATEGORIES) {
  const names = categories.filter((_, code) => from < code && code <= to);
  if (names.length === 1) return names[0];
  if (names.length > most) names.splice(most - 1, Infinity, `${names.length - most + 1} others`);
  return `${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
}

// What the rows that go left have in common, in the fullest words that fit.
function question({ model, axes }, tree, node, room) {
  const side = model.feature[node];
  const axis = axes[side];
  const bounds = boundsOf(model.sides[side], model.childrenOf(tree, node)[0]);
  const tests = axis.categories.length
    ? LIST_LENGTHS.map((most) => `is ${categoriesBetween(axis, bounds, most)}`)
    : [bounds[1] === undefined ? "is known" : `≤ ${valueLabel(axis, bounds[1])}`];
  const fitting = tests
    .map((test) => `${axis.name} ${test}`)
    .find((words) => LETTER_PIXELS * (words.length + 1) <= room);
  if (fitting) return fitting;
  if (axis.categories.length) return categoriesBetween(axis, bounds, 2);
  return `${axis.name.length <= 2 ? axis.name : DIRECTIONS[side]} ${tests[0]}`;
}

// The nodes whose rectangles enclose this node's, from the root down to the node itself.
function lineage(model, tree, node) {
  const nodes = [];
  for (let other = model.starts[tree]; other < model.starts[tree + 1]; other++) {
    if (model.encloses(other, node)) nodes.push(other);
  }
  return nodes;
}

// The leaves under a node, from the left.
function leavesUnder(model, tree, node) {
  if (model.feature[node] < 0) return [node];
  return model.childrenOf(tree, node).flatMap((child) => leavesUnder(model, tree, child));
}

// A node's rectangle in words.
export function ruleOf({ model, axes }, node) {
  const bounds = model.sides.flatMap((side, feature) => {
    const axis = axes[feature];
    const label = (cut) => valueLabel(axis, cut);
    const [from, to] = boundsOf(side, node);
    if (from === undefined && to === undefined) return [];
    if (axis.categories.length) return `${axis.name} is ${categoriesBetween(axis, [from, to])}`;
    if (from === undefined) return `${axis.name} ≤ ${label(to)}`;
    return to === undefined
      ? `${axis.name} > ${label(from)}`
      : `${label(from)} < ${axis.name} ≤ ${label(to)}`;
  });
  return bounds.join(" and ") || "everywhere";
}

export class Diagram {
  #top = null;
  // The box or chip of every node in sight.
  #boxes = new Map();
  width = 0;
  height = 0;

  // A table's trees have their own words, which need wider slots.
  constructor(player, style = {}) {
    this.player = player;
    this.style = { question, ruleOf, narrowest: SLOT_PIXELS, widest: 120, ...style };
    this.board = element("div.nodes", { role: "group", ariaLabel: "Tree diagram" });
    this.up = button("↑ Up", "Show the levels above these.", () =>
      this.#open(this.#above(this.#top)),
    );
    this.caption = element("p.caption");
    this.element = element("section.diagram", {}, this.board, this.up, this.caption);
    new ResizeObserver(([{ contentRect }]) => {
      Object.assign(this, { width: contentRect.width, height: contentRect.height });
      this.em = parseFloat(getComputedStyle(this.element).fontSize);
      player.redraw();
    }).observe(this.board);
  }

  get #levels() {
    const across = Math.floor(Math.log2(this.width / this.style.narrowest));
    return clamp(Math.min(across, Math.floor(this.height / LEVEL_PIXELS) - 1), 2, 5);
  }

  // The highest node from which this one is still in sight.
  #above(node) {
    const { run, tree } = this.player;
    const line = lineage(run.model, tree, node);
    return line[Math.max(line.length - 1 - this.#levels, 0)];
  }

  #open(node) {
    this.#top = node;
    this.player.light(null);
    this.player.draw();
    this.#boxes.get(node).focus();
  }

  draw() {
    const { run, tree, lit, followed } = this.player;
    const { model } = run;
    if (!this.width) return;
    if (changed(this.up, run, tree, followed)) {
      this.#top = tree === null ? null : model.starts[tree];
      this.#boxes.clear();
      if (followed !== null) this.#top = this.#above(followed);
    }
    if (lit && !this.#boxes.has(lit.node)) this.#top = this.#above(lit.node);
    if (changed(this.board, run, this.#top, this.width, this.height) || !this.#boxes.size)
      this.#build();
    const marked = lit?.node ?? followed;
    for (const [node, box] of this.#boxes) {
      box.classList.toggle("lit", node === marked);
      box.classList.toggle(
        "aside",
        marked !== null && !model.encloses(node, marked) && !model.encloses(marked, node),
      );
    }
    this.up.hidden = tree === null || this.#top === model.starts[tree];
    setText(this.caption, this.#sentence(marked));
  }

  #build() {
    const { run, tree } = this.player;
    const { model } = run;
    this.#boxes.clear();
    if (tree === null) return this.board.replaceChildren();
    // Ends stand side by side, and each question stands midway above its answers.
    const spots = [];
    let ends = 0;
    const lay = (node, level) => {
      const isEnd = model.feature[node] < 0 || level === this.#levels;
      const spot = { node, level, isEnd, first: ends, below: [] };
      spots.push(spot);
      if (isEnd) ends++;
      else spot.below = model.childrenOf(tree, node).map((child) => lay(child, level + 1));
      spot.last = ends;
      return spot;
    };
    lay(this.#top, 0);
    const depth = Math.max(...spots.map(({ level }) => level));
    const slot = Math.min(this.width / ends, this.style.widest);
    const rise = Math.min((this.height - 38) / (depth || 1), 78);
    const margin = [(this.width - slot * ends) / 2, (this.height - rise * depth) / 2];
    const at = ({ first, last, level }) => [
      margin[0] + (slot * (first + last)) / 2,
      margin[1] + rise * level,
    ];
    const lines = svg("svg", { "aria-hidden": true });
    const boxes = spots.map((spot) => {
      const [x, y] = at(spot);
      spot.below.forEach((child, side) => {
        const [toX, toY] = at(child);
        lines.append(
          svg("path", {
            d: `M${x} ${y}C${x} ${y + 0.7 * rise} ${toX} ${y + 0.3 * rise} ${toX} ${toY}`,
          }),
        );
        if (spot.level > 0) return;
        const place = { x: (x + toX) / 2 + (side ? 30 : -30), y: y + 0.42 * rise };
        lines.append(svg("text", place, side ? "no" : "yes"));
      });
      const room = slot * (spot.last - spot.first) - 2;
      const box = this.#box(spot, room);
      box.style.cssText += `left: ${x}px; top: ${y}px; --room: ${room}px`;
      this.#boxes.set(spot.node, box);
      return box;
    });
    this.board.replaceChildren(lines, ...boxes);
  }

  #box({ node, isEnd }, room) {
    const isNarrow = isEnd && room < 5.2 * this.em;
    const { player } = this;
    const { run, tree } = player;
    const { model } = run;
    const isLeaf = model.feature[node] < 0;
    const count = short(
      model.rows[node],
      3,
      model.rows[node] > 9999 && isNarrow ? { notation: "compact" } : {},
    );
    const size = isNarrow ? count : `${count} ${model.rows[node] === 1 ? "row" : "rows"}`;
    const rows = element("small", {}, model.hasShares ? percent(model.rows[node]) : size);
    const box = element("button.node", {
      type: "button",
      ariaDescription: this.#describe(node),
      onpointerenter: () => player.light(node),
      onfocus: () => player.light(node),
      onpointerleave: ({ pointerType }) => pointerType === "touch" || player.light(null),
      onblur: () => player.light(null),
    });
    if (isLeaf) {
      box.classList.add("leaf");
      box.style.background = leafColour(player, tree, node);
      box.append(element("b", {}, this.#prediction(node) ?? leafLabel(model.value[node], isNarrow)), rows);
    } else if (isEnd) {
      Object.assign(box, { onclick: () => this.#open(node), title: "Open this branch." });
      box.classList.add("branch");
      box.append(this.#folded(node), rows);
    } else {
      box.title = this.style.question(run, tree, node, Infinity);
      box.classList.toggle("tight", room < 80);
      box.append(element("b", {}, this.style.question(run, tree, node, room)), rows);
    }
    box.classList.toggle("narrow", isNarrow);
    return box;
  }

  #folded(branch) {
    const { player } = this;
    const leaves = leavesUnder(player.run.model, player.tree, branch);
    if (leaves.length > MOST_CHIPS) return element("b", {}, "⋯");
    const chips = leaves.map((leaf) => {
      const chip = element("i.chip", { onpointerenter: () => player.light(leaf) });
      chip.style.background = leafColour(player, player.tree, leaf);
      this.#boxes.set(leaf, chip);
      return chip;
    });
    return element("span.chips", { onpointerleave: () => player.light(branch) }, ...chips);
  }

  // A leaf of an average holds a prediction, not a step.
  #prediction(leaf) {
    const { run, tree } = this.player;
    if (!run.model.isAverage) return null;
    const value = predictionOf(run, tree, leaf);
    return run.isRegression ? short(value) : `${Math.round(100 * value) + 0}%`;
  }

  #describe(node) {
    const { run } = this.player;
    const { model } = run;
    const rows = model.hasShares
      ? `${percent(model.rows[node])} of the training weight`
      : counted(model.rows[node], "training row");
    const rule = this.style.ruleOf(run, node);
    if (model.feature[node] >= 0) return `Branch of ${rows}: ${rule}.`;
    return `Leaf of ${rows}, value ${this.#prediction(node) ?? signed(model.value[node])}: ${rule}.`;
  }

  #sentence(marked) {
    const { run, tree, k } = this.player;
    const { model } = run;
    if (tree === null)
      return `Before any tree, every row gets the same score, ${short(model.baseline[k])}.`;
    if (marked !== null) return this.#describe(marked);
    const leaves = model.leaves(tree);
    if (model.isAverage) {
      const holds = run.isRegression ? "mean" : `share of class ${run.classes[run.isMulticlass ? k : 1].name}`;
      const which = leaves.length > 1 ? `Each of its ${whole(leaves.length)} leaves` : "Its one leaf";
      return `${which} holds its rows' ${holds}.`;
    }
    const weight = (leaf) => model.rows[leaf] * model.value[leaf] ** 2;
    const main = leaves.reduce((best, leaf) => (weight(leaf) > weight(best) ? leaf : best));
    if (leaves.length === 1) return "This tree found nothing left to split.";
    const way = model.value[main] < 0 ? "lowers" : "raises";
    return `This tree mainly ${way} the score where ${this.style.ruleOf(run, main)}.`;
  }
}

function leafLabel(value, isNarrow) {
  if (!isNarrow) return signed(value);
  if (Math.abs(value) >= 1000)
    return short(value, 2, { notation: "compact", signDisplay: "exceptZero" });
  return Math.abs(value) < 0.1 ? signed(value, 1).replace("0.", ".") : signed(value, 2);
}
