// @ts-check
// The button that saves the player as one file, after asking whether the rows may go with it.

import { button, element, iconButton } from "./dom.js";
import { counted } from "./numbers.js";
import { Questions } from "./questions.js";
import { viewTexts } from "./view.js";

const ICON = "M7 2h2v6l2-2 1.4 1.4L8 11.8 3.6 7.4 5 6l2 2zM2.5 12.5h11V14h-11z";
// Long enough for a browser to have begun the download.
const KEPT_MS = 60_000;

export class Saver {
  #questions = new Questions("page");

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    const help = "Save this player as one HTML file that plays offline.";
    this.button = iconButton(ICON, "Save as a page", help, () => this.#open());
    this.words = element("p");
    this.dialog = element(
      "dialog.saver",
      { ariaLabel: "Save as a page", closedBy: "any" },
      element("h2", {}, "Save as a page"),
      this.words,
      element(
        "div.group",
        {},
        button("With rows", "Anyone who gets the file can read them.", () => this.#save(true)),
        button("Without rows", "Only the model and summaries.", () => this.#save(false)),
        button("Cancel", "Save nothing.", () => this.dialog.close()),
      ),
    );
    // Elsewhere in the player the arrow keys change the stage.
    this.dialog.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
  }

  #open() {
    const { dots, layouts } = this.player.run;
    const rows = dots
      ? `${counted(dots.x.length, "point")}, without ids`
      : "the row in view and up to 100 others, with their values and ids";
    const only = layouts ? " It shows the Boosting layout; the others need a server." : "";
    this.words.textContent =
      `One HTML file that plays offline, from this stage.${only} With rows, it holds ${rows}. ` +
      "Without them it still holds the trees and summaries of the columns.";
    this.dialog.showModal();
  }

  /** @param {boolean} rows */
  async #save(rows) {
    const { view, chosenStage, transport } = this.player;
    this.dialog.close();
    transport.say("Writing the page…");
    const texts = viewTexts({ ...view, stage: chosenStage }).filter(([, text]) => text);
    const reply = await this.#questions.ask({ rows, view: `${new URLSearchParams(texts)}` });
    if (!reply) return;
    if (!reply.bytes) return transport.say(reply.refusal ?? "The page could not be written.");
    const href = URL.createObjectURL(new Blob([reply.bytes.slice()], { type: "text/html" }));
    element("a", { href, download: "gbt-player.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    transport.say(`Saved, ${rows ? "with" : "without"} rows.`);
  }

  draw() {
    const { run, layouts } = this.player;
    const canAsk = !run.portable || run.portable.canAsk;
    this.button.hidden = !run.model || !canAsk || Boolean(layouts?.isFixed);
  }
}
