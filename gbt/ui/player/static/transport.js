// The bar on top: play, step and the Stage slider, then drawing, pinning and the link.

import { button, element, icon, iconButton, setText } from "./dom.js";
import { whole } from "./numbers.js";
import { presented } from "./presenter.js";
import { Saver } from "./saver.js";

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 5 8l5.5 5.5 1.4-1.4L7.8 8l4.1-4.1z",
  forward: "M5.5 2.5 11 8l-5.5 5.5-1.4-1.4L8.2 8 4.1 3.9z",
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
};
const KEYS = { ArrowLeft: -1, ArrowRight: 1 };
const UNLINKED = { drawn: "Your drawing is", uploaded: "Your table is" };

// Stages a second. The first trees change the most, so playback starts slowly.
const pace = (stage) => Math.min(2 + 1.5 * stage, Math.max(60, stage / 4));

export class Transport {
  #playing = 0;
  #fading = 0;

  constructor(player) {
    this.player = player;
    this.slider = element("input", {
      id: "stage",
      type: "range",
      min: 0,
      title: "How many stages are added up; the arrow keys step through them.",
      oninput: () => this.#jump(this.slider.valueAsNumber),
    });
    this.count = element("span.count");
    this.toggle = iconButton(ICONS.play, "Play", "Add the trees one after another.", () =>
      this.#toggle(),
    );
    this.toggle.classList.add("primary");
    this.best = button("Best", "Go to the stage with the lowest test loss.", () =>
      this.#jump(player.run.model.best),
    );
    this.pin = button("Pin", "Keep this run, to compare it with the next one.", () =>
      player.togglePin(),
    );
    this.toast = element("p.toast", { role: "status" });
    this.playback = element(
      "fieldset.playback",
      { ariaLabel: "Playback" },
      iconButton(ICONS.first, "Rewind", "Go to stage 0, before the first tree.", () =>
        this.#jump(0),
      ),
      iconButton(ICONS.back, "Step back", "Take the last tree away.", () => this.#step(-1)),
      this.toggle,
      iconButton(ICONS.forward, "Step forward", "Add the next tree.", () => this.#step(1)),
      element("label", { htmlFor: "stage" }, "Stage"),
      this.slider,
      this.count,
    );
    this.copy = button("Copy link", "Copy a link that opens this very picture.", () =>
      this.#copy(),
    );
    this.saver = new Saver(player);
    const own = player.easel ? [player.easel.toggle, this.pin] : [];
    for (const [name, control] of Object.entries({ draw: own[0], pin: this.pin, copy: this.copy }))
      if (control) control.dataset.control = name;
    const actions = element("div.actions", {}, this.best, ...own, this.copy, this.saver.button);
    this.element = element("div.transport", {}, this.playback, actions, this.toast, this.saver.dialog);
    player.on(document, "keydown", (event) => this.#press(event));
  }

  #press(event) {
    const [target] = event.composedPath();
    const isOurs = this.player.element.contains(target) && target.tagName !== "SELECT";
    // With nothing in focus, keys arrive at the body or at the page's scrolling section.
    if (!isOurs && !target.matches("body, section")) return;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in KEYS) this.#step(KEYS[event.key] * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && isOurs && target.tagName !== "BUTTON") this.#toggle();
    else if (event.key === "Escape" && isOurs && this.player.view.point !== null)
      this.player.set({ point: null });
    else return;
    event.preventDefault();
  }

  #jump(stage) {
    this.pause();
    this.player.goTo(stage);
  }

  #step(stages) {
    this.#jump(this.player.chosenStage + stages);
  }

  #toggle() {
    if (this.#playing) return this.pause();
    const { player } = this;
    // The opening stage is the best one, from which playing on would show only overfitting.
    if (player.view.stage === null || player.chosenStage === player.lastStage) player.goTo(0);
    let [due, before] = [0, performance.now()];
    const advance = (now) => {
      due += (pace(player.chosenStage) * Math.min(Math.max(now - before, 0), 100)) / 1000;
      before = now;
      this.#playing = requestAnimationFrame(advance);
      // Rounded, so that at one stage a frame an early frame does not stand still.
      const stages = Math.round(due);
      due -= stages;
      if (stages) player.goTo(player.chosenStage + stages);
      if (player.chosenStage === player.lastStage) this.pause();
      if (stages) player.draw();
    };
    this.#playing = requestAnimationFrame(advance);
    this.#showPlaying();
  }

  pause() {
    if (!this.#playing) return;
    cancelAnimationFrame(this.#playing);
    this.#playing = 0;
    this.#showPlaying();
  }

  #showPlaying() {
    this.toggle.ariaLabel = this.#playing ? "Pause" : "Play";
    this.toggle.replaceChildren(icon(this.#playing ? ICONS.pause : ICONS.play));
  }

  async #copy() {
    const { address, run, pinned } = this.player;
    address.write();
    const missing = UNLINKED[run.source] ?? (pinned && this.pin.isConnected && "The pinned run is");
    const warning = missing ? ` ${missing} not in the link, which holds only the settings.` : "";
    try {
      await navigator.clipboard.writeText(location.href);
      this.say(`Link copied.${warning}`);
    } catch {
      // Browsers close the clipboard to pages that are served without TLS.
      this.say(`Copy the link from the address bar.${warning}`);
    }
  }

  say(words) {
    this.toast.textContent = words;
    clearTimeout(this.#fading);
    this.#fading = setTimeout(() => (this.toast.textContent = ""), 2000 + 60 * words.length);
  }

  draw() {
    const { run, stage, chosenStage, lastStage, pinned } = this.player;
    this.playback.disabled = this.best.disabled = !run.model;
    this.best.hidden = ["training", "unknown"].includes(run.standing);
    this.copy.hidden = Boolean(run.portable);
    this.saver.draw();
    const [named, { dataset }] = [presented()?.join(" "), this.player.element];
    if (named === undefined) delete dataset.present;
    else if (dataset.present !== named) dataset.present = named;
    this.pin.disabled = !run.model && !pinned;
    this.slider.max = lastStage;
    this.slider.value = chosenStage;
    setText(this.count, `${whole(stage)} of ${whole(lastStage)}`);
    this.count.classList.toggle("previewed", stage !== chosenStage);
    setText(this.pin, pinned ? "Unpin" : "Pin");
    this.pin.classList.toggle("on", Boolean(pinned));
  }
}
