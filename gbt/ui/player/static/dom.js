// Makes elements. Strings only ever become text nodes, so users' names cannot become markup.

// element("p.note.small", { title: "…" }, "text", child). Names with a dash are attributes.
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children);
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Resolves once the styles apply.
export function stylesheet(root, href) {
  return new Promise((onload, onerror) =>
    root.append(element("link", { rel: "stylesheet", href, onload, onerror })),
  );
}

export function button(label, help, onclick) {
  return element("button", { type: "button", title: help, onclick }, label);
}

export function icon(path) {
  return svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: path }));
}

export function iconButton(path, name, help, onclick) {
  const node = button(icon(path), help, onclick);
  node.ariaLabel = name;
  node.classList.add("icon");
  return node;
}

export function menu(name, help, choose) {
  const onchange = (event) => choose(event.target.value);
  return element("select", { ariaLabel: name, title: help, onchange });
}

export function fillMenu(select, entries, value) {
  if (changed(select, JSON.stringify(entries))) {
    select.replaceChildren(...entries.map(([name, title]) => new Option(title, name)));
  }
  select.value = value;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const lastSeen = new WeakMap();

// Whether any of `inputs` differs from the last call for this owner: redraw only then.
export function changed(owner, ...inputs) {
  const before = lastSeen.get(owner);
  lastSeen.set(owner, inputs);
  return before?.length !== inputs.length || inputs.some((input, i) => input !== before[i]);
}
