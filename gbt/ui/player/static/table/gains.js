// @ts-check
// Where it overfits: what each column's splits have gained so far, on training and held-out rows.

import { button, changed, element, setText } from "../dom.js";
import { key } from "../legend.js";
import { counted, roundTicks, whole } from "../numbers.js";

const MOST_LINES = 60;
/** Of all the gain, the share that is only left over from adding and taking away. */
const ROUNDING = 1e-9;

export class GainsPanel {
  /** @type {{ place: number, line: HTMLElement, bars: HTMLElement[], verdict: HTMLElement }[]} */
  #lines = [];
  /** @type {number[]} */
  #noise = [];
  #range = [0, 1];
  /** @type {ArrayLike<number>} Each column's held-out gain at the best stage. */
  #atBest = [];

  /** @param {import("./player.js").TablePlayer} player */
  constructor(player) {
    this.player = player;
    this.list = element("div.lines", { role: "list" });
    this.ticks = element("div.x-ticks", { ariaHidden: "true" });
    this.title = element("div.x-title");
    this.legend = element("div.legend");
    const setAll = (/** @type {number[]} */ places, /** @type {"out" | null} */ rule) =>
      player.constrain(Object.fromEntries(places.map((place) => [place, rule])));
    this.dropAll = button("", "Refit without them.", () => setAll(this.#noise, "out"));
    this.restore = button("Put all back", "Refit with every column.", () =>
      setAll(this.#leftOut, null),
    );
    this.caption = element("p.caption");
    const axis = element("div.axis", {}, element("div", {}, this.ticks, this.title));
    const tools = element("div.tools", {}, this.legend, this.restore, this.dropAll);
    this.element = element("div.gains", {}, this.list, axis, tools, this.caption);
  }

  get #isTested() {
    return [null, "held out"].includes(this.player.run.standing);
  }

  get #leftOut() {
    const { rules = {} } = this.player.run;
    return Object.keys(rules)
      .map(Number)
      .filter((place) => rules[place] === "out");
  }

  #build() {
    const { run, colours } = this.player;
    const { model } = run;
    const atBest = model
      .gainsAt(model.best)
      .map((/** @type {Float64Array} */ each) => each.slice());
    const atEnd = model.gainsAt(model.stages);
    const all = [...atBest, ...atEnd].flatMap((each) => [Math.min(...each), Math.max(...each)]);
    const [low, high] = [Math.min(...all, 0), Math.max(...all, 0)];
    const margin = 0.03 * (high - low || 1);
    this.#range = [low - margin, high + margin];
    this.#atBest = atBest[1];

    const leftOut = this.#leftOut;
    const used = model.ranking.filter((/** @type {number} */ place) => !leftOut.includes(place));
    this.#lines = [...used.slice(0, MOST_LINES), ...leftOut.slice(0, MOST_LINES)].map((place) => {
      const [{ name }, isOut] = [run.columns[place], leftOut.includes(place)];
      const bars = ["train", "test"].map((part) =>
        element(`i.${part}`, { style: `background: ${colours[part]}` }),
      );
      const verdict = element("span.verdict");
      const act = isOut ? "Put back" : "Leave out";
      const toggle = button(act, "Refit, and see what that does on held-out rows.", () =>
        this.player.constrain({ [place]: isOut ? null : "out" }),
      );
      Object.assign(toggle, { ariaLabel: `${act} ${name}`, disabled: !isOut && used.length === 1 });
      toggle.hidden = !this.player.canConstrain;
      bars[0].hidden = Boolean(run.standing);
      const parts = [
        element("span.name", { title: name }, name),
        element("div.lane", {}, ...bars, verdict),
        toggle,
      ];
      const line = element("div.line", { role: "listitem" }, ...parts);
      line.classList.toggle("out", isOut);
      return { place, line, bars, verdict };
    });
    const more =
      used.length > MOST_LINES
        ? [
            element(
              "p.caption",
              { role: "listitem" },
              `${counted(used.length - MOST_LINES, "column")} with less gain not listed.`,
            ),
          ]
        : [];
    this.list.replaceChildren(...this.#lines.map(({ line }) => line), ...more);
    this.list.style.setProperty("--zero", `${100 * this.#across(0)}%`);
    this.ticks.replaceChildren(
      ...roundTicks(this.#range[0], this.#range[1], 4).map(([at, label]) =>
        element("span", { style: `--at: ${100 * Number(at)}%` }, label),
      ),
    );
    const loss = model.part.output === "probability" ? "squared error" : run.lossName;
    setText(
      this.title,
      `fall in ${loss}${model.part.isMean ? ", for the average tree by itself" : ""}`,
    );
    this.legend.replaceChildren(
      ...(run.standing ? [] : [key("line", colours.train, "training rows")]),
      key("line", colours.test, `${this.player.rowName}s`),
    );
    this.element.classList.toggle("single", Boolean(run.standing));
    this.restore.hidden = !leftOut.length;
  }

  /** @param {number} gain */
  #across(gain) {
    const [low, high] = this.#range;
    return Math.min(Math.max((gain - low) / (high - low), 0), 1);
  }

  draw() {
    const { run, stage } = this.player;
    if (changed(this.list, run)) this.#build();
    if (!changed(this, run, stage)) return;
    const [train, test] = run.model.gainsAt(stage);
    const verdictOn = (/** @type {number} */ place) => {
      if (run.rules?.[place] === "out") return "left out";
      if (train[place] <= ROUNDING * this.#range[1]) return "not used yet";
      if (test[place] > 0 || !this.#isTested) return "";
      return stage > run.model.best && this.#atBest[place] > 0 ? "overfitted" : "only noise";
    };
    const zero = this.#across(0);
    for (const { place, line, bars, verdict } of this.#lines) {
      const ends = [train, test].map((gains) => this.#across(gains[place]));
      ends.forEach((end, part) =>
        Object.assign(bars[part].style, {
          left: `${100 * Math.min(end, zero)}%`,
          width: `${100 * Math.abs(end - zero)}%`,
        }),
      );
      setText(verdict, verdictOn(place));
      verdict.style.left = `${100 * Math.min(Math.max(...ends, zero), 0.7)}%`;
      line.classList.toggle("noise", verdictOn(place) === "only noise");
    }
    const verdicts = run.columns.map((/** @type {unknown} */ _, /** @type {number} */ place) =>
      verdictOn(place),
    );
    this.#noise = [...verdicts.keys()].filter((place) => verdicts[place] === "only noise");
    const count = this.#noise.length;
    this.dropAll.hidden =
      !this.player.canConstrain || count < 2 || count + this.#leftOut.length === run.columns.length;
    setText(this.dropAll, `Leave out the ${whole(count)} that fit only noise`);
    setText(this.caption, this.#sentence(verdicts.includes("overfitted")));
  }

  /** @param {boolean} isAnyOverfitted */
  #sentence(isAnyOverfitted) {
    const { run, stage } = this.player;
    if (!this.#isTested)
      return "What each column's splits have gained on these rows. Only rows that the model has never seen can show where it overfits.";
    const opening = run.standing
      ? "What each column's splits have gained on held-out rows"
      : "A column overfits by as much as its held-out bar falls short of its training bar";
    const names = this.#noise.map((place) => run.columns[place].name);
    if (!stage) return `${opening}; before any tree, nothing is gained.`;
    if (!names.length)
      return `${opening}; ${isAnyOverfitted ? "some have by now lost all that they had gained" : "so far, every column in use helps on held-out rows"}.`;
    const which =
      names.length > 3
        ? counted(names.length, "column")
        : new Intl.ListFormat("en-GB").format(names);
    return `${opening}; so far ${which} ${names.length > 1 ? "have" : "has"} helped only on training rows, as noise does.`;
  }
}
