// @ts-check
// The notebook's side of the player: a frame, whose questions go to the kernel and come back.

/** @param {{ model: any, el: HTMLElement }} view */
function render({ model, el }) {
  const { page, height, sandbox } = model.get("frame");
  const frame = Object.assign(document.createElement("iframe"), { title: "gbt player" });
  frame.setAttribute("sandbox", sandbox);
  Object.assign(frame.style, { width: "100%", height: `${height}px`, border: 0 });
  // A frame takes its light or dark from the element that holds it.
  const followTheme = () => {
    const { jpThemeLight } = document.body.dataset;
    frame.style.colorScheme = { true: "light", false: "dark" }[jpThemeLight ?? ""] ?? "";
  };
  const observer = new MutationObserver(followTheme);
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  followTheme();
  frame.srcdoc = page;
  el.append(frame);

  // Every view of one output hears every reply.
  const self = Math.random();
  /** @param {MessageEvent} event */
  const ask = ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    const { number, name, question } = JSON.parse(data);
    model.send({ id: [self, number], name, question });
  };
  /** @param {{ id: number[], refusal?: string }} content @param {DataView[]} buffers */
  const pass = ({ id: [asker, number], refusal }, [part] = []) => {
    const bytes = part && new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
    if (asker === self) frame.contentWindow?.postMessage({ number, reply: { bytes, refusal } }, "*");
  };
  addEventListener("message", ask);
  model.on("msg:custom", pass);
  return () => {
    removeEventListener("message", ask);
    model.off("msg:custom", pass);
    observer.disconnect();
  };
}

export default { render };
