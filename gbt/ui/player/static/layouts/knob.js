// @ts-check
// The slider for one of a rival's settings. Until it is moved, it shows what tuning chose.

import { button, element, setText } from "../dom.js";
import { short } from "../numbers.js";

export class KnobControl {
  /** @param {any} player @param {import("./rivals.js").Knob} knob @param {string} owner */
  constructor(player, knob, owner) {
    const { name, label, help, stops } = knob;
    this.player = player;
    this.knob = knob;
    this.slider = element("input", {
      type: "range",
      min: 0,
      max: stops.length - 1,
      ariaLabel: `${owner}: ${label}`,
      oninput: () => player.set({ [name]: stops[this.slider.valueAsNumber] }),
      // Elsewhere in the player the arrow keys change the stage.
      onkeydown: (/** @type {Event} */ event) => event.stopPropagation(),
    });
    this.value = element("b");
    const purpose = "Let a few fits on validation points choose this.";
    this.tune = button("auto", purpose, () => this.#toggleTuning());
    this.tune.ariaLabel = `${owner}: auto ${label}`;
    this.tune.hidden = !knob.canTune;
    const parts = [element("span", {}, label), this.slider, this.value, this.tune];
    this.element = element("div.knob", { title: help }, ...parts);
  }

  #toggleTuning() {
    const { name, stops } = this.knob;
    const isTuned = this.player.view[name] === null;
    this.player.set({ [name]: isTuned ? stops[this.slider.valueAsNumber] : null });
  }

  /** @param {any} model @param {boolean} isDue */
  draw(model, isDue) {
    const { name, stops } = this.knob;
    const chosen = this.player.view[name];
    // The server has the last word on a number from a link.
    const value = (isDue ? chosen : null) ?? model?.knobs[name] ?? chosen;
    const distances = stops.map((stop) => Math.abs(Math.log(stop / value)));
    if (value) this.slider.value = distances.indexOf(Math.min(...distances));
    this.slider.ariaValueText = value === null ? "being tuned" : short(value);
    setText(this.value, value === null ? "…" : short(value));
    this.tune.ariaPressed = chosen === null;
  }
}
