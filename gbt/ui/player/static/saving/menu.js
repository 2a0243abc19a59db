// @ts-check
// The dialog behind a player's down arrow and a chart's camera.

import { button, element, setText } from "../dom.js";
import { presented, togglePresenter } from "../presenter.js";

/** @typedef {"png" | "svg" | "gif"} Format */

const FORMATS = {
  png: ["PNG", "A sharp image."],
  svg: ["SVG", "Lines and words that stay sharp at any size."],
  gif: ["Looping GIF", "An animation of the whole run, for a slide."],
};
// Long enough for a browser to have begun the download.
const KEPT_MS = 60_000;

/** @param {Blob} file @param {string} name */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** @param {string} title @param {(Node | string)[]} contents */
export const part = (title, ...contents) => element("fieldset", {}, element("legend", {}, title), ...contents);

export class SaveMenu {
  #openings = 0;

  /**
   * @param {Format[]} formats
   * @param {(format: Format, report: (done: number, count: number) => void) => Promise<[Blob, string]>} make
   *   It gives the file, and the words to name it by.
   */
  constructor(formats, make) {
    this.make = make;
    const buttons = formats.map((format) => {
      const [label, help] = FORMATS[format];
      return button(label, help, () => this.#save(format));
    });
    this.choices = element("div.group", {}, ...buttons);
    this.status = element("p", { role: "status" });
    this.picture = part("Save a picture", this.choices);
    this.toggle = button("", "Large type and few controls, for a projector. Esc leaves it.", () => {
      this.dialog.close();
      togglePresenter();
    });
    const close = button("Close", "Save nothing.", () => this.dialog.close());
    this.dialog = element(
      "dialog.saver",
      { ariaLabel: "Save or present", closedBy: "any" },
      this.picture,
      this.status,
      element("div.group.last", {}, this.toggle, close),
    );
    // Elsewhere the arrow keys change the stage, and Esc leaves the presenter view.
    this.dialog.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
  }

  open() {
    this.#openings++;
    setText(this.status, "");
    setText(this.toggle, presented() ? "Leave presenter view" : "Presenter view");
    this.dialog.showModal();
  }

  /** @param {Format} format */
  async #save(format) {
    const opening = this.#openings;
    /** @param {number} done @param {number} count */
    const report = (done, count) => {
      if (!this.dialog.open || opening !== this.#openings) throw new Error("It was stopped.");
      setText(this.status, `Drawing frame ${done + 1} of ${count}…`);
    };
    this.picture.disabled = true;
    setText(this.status, "Drawing…");
    try {
      const [file, words] = await this.make(format, report);
      const name = words.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60);
      download(file, `gbt-${name}.${format}`);
      this.dialog.close();
    } catch (problem) {
      setText(this.status, `The picture was not saved. ${/** @type {Error} */ (problem).message}`);
    } finally {
      this.picture.disabled = false;
    }
  }
}
