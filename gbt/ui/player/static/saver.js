// @ts-check
// The player's down arrow: it saves a picture, an animation or the whole player, or presents it.

import { button, element, fillMenu, iconButton, menu } from "./dom.js";
import { counted } from "./numbers.js";
import { Questions } from "./questions.js";
import { download, part, SaveMenu } from "./saving/menu.js";
import { viewTexts } from "./view.js";

const ICON = "M7 2h2v6l2-2 1.4 1.4L8 11.8 3.6 7.4 5 6l2 2zM2.5 12.5h11V14h-11z";
/** The pictures that can be saved, by their selectors. A card has a name of its own. */
const PICTURES = {
  ".board, .beside, .inside": "Everything",
  "section.model": "The model",
  "section.views": "The explanation",
  "section.search": "The search for a split",
  "section.formula": "The gain's formula",
  "section.growth": "The order of growth",
  ".card": "",
  "section.tree": "This tree's values",
  "section.diagram": "This tree's diagram",
  "section.loss, section.race": "The loss curve",
  "section.worksheet": "The chosen point",
  "section.strip": "All trees",
};

export class Saver {
  #questions = new Questions("page");
  /** @type {[HTMLElement, string][]} */
  #pictures = [];

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    const help = "Save a picture, an animation or this player, or show it on a projector.";
    this.button = iconButton(ICON, "Save or present", help, () => this.#open());
    this.menu = new SaveMenu(["png", "svg", "gif"], (format, report) => this.#pictureFile(format, report));
    this.which = menu("Picture", "Which picture to save.", () => {});
    this.menu.choices.prepend(this.which);
    this.words = element("p");
    const choices = element(
      "div.group",
      {},
      button("With rows", "Anyone who gets the file can read them.", () => this.#savePage(true)),
      button("Without rows", "Only the model and summaries.", () => this.#savePage(false)),
    );
    this.page = part("Save as a page", this.words, choices);
    this.menu.status.after(this.page);
    this.dialog = this.menu.dialog;
  }

  #open() {
    const { dots, layouts, portable } = this.player.run;
    const rows = dots
      ? `${counted(dots.x.length, "point")}, without ids`
      : "the row in view and up to 100 others, with their values and ids";
    const only = layouts ? " It shows the Boosting layout; the others need a server." : "";
    this.words.textContent =
      `One HTML file that plays offline, from this stage.${only} With rows, it holds ${rows}. ` +
      "Without them it still holds the trees and summaries of the columns.";
    this.page.hidden = Boolean(this.player.layouts?.isFixed);
    this.menu.picture.hidden = this.menu.toggle.hidden = Boolean(portable);
    this.#listPictures();
    this.menu.open();
  }

  #listPictures() {
    const [before] = this.#pictures[this.which.value] ?? [];
    this.#pictures = Object.entries(PICTURES).flatMap(([selector, name]) =>
      [...this.player.element.querySelectorAll(selector)]
        .filter((node) => node.checkVisibility({ visibilityProperty: true }))
        .map((node) => /** @type {[HTMLElement, string]} */ ([node, name || node.ariaLabel])),
    );
    const place = Math.max(this.#pictures.findIndex(([node]) => node === before), 0);
    fillMenu(this.which, this.#pictures.map(([, name], i) => [i, name]), place);
  }

  /** @type {SaveMenu["make"]} */
  async #pictureFile(format, report) {
    const { pictureFile } = await import("./saving/pictures.js");
    const [node, name] = this.#pictures[this.which.value];
    // Cards share one legend.
    const legend = node.matches(".card") && node.closest(".beside, .effects")?.querySelector(".legend");
    const file = await pictureFile(this.player, legend ? [node, legend] : [node], format, report);
    return [file, format === "gif" ? name : `${name} stage ${this.player.stage}`];
  }

  /** @param {boolean} rows */
  async #savePage(rows) {
    const { view, chosenStage, transport } = this.player;
    this.dialog.close();
    transport.say("Writing the page…");
    const texts = viewTexts({ ...view, stage: chosenStage }).filter(([, text]) => text);
    const reply = await this.#questions.ask({ rows, view: `${new URLSearchParams(texts)}` });
    if (!reply) return;
    if (!reply.bytes) return transport.say(reply.refusal ?? "The page could not be written.");
    download(new Blob([reply.bytes.slice()], { type: "text/html" }), "gbt-player.html");
    transport.say(`Saved, ${rows ? "with" : "without"} rows.`);
  }

  draw() {
    const { run } = this.player;
    this.button.hidden = !run.model || Boolean(run.portable && !run.portable.canAsk);
  }
}
