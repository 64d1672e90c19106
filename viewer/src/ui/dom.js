// Building elements. Strings only ever become text nodes, so a name from a file stays text.

/** `el("button.wide", {onclick, title}, ...children)`. Keys with "--" set style variables. */
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return fill(element, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const ICONS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M8.5 6v12M15.5 6v12",
  back: "M7 7v10M17 7l-6 5 6 5",
  forward: "M17 7v10M7 7l6 5-6 5",
  home: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
  close: "M7 7l10 10M17 7L7 17",
  help: "M9 9.3a3 3 0 1 1 4.6 2.5c-1 .7-1.6 1.2-1.6 2.4M12 18v.01",
};

export function icon(name) {
  const shape = svg("path", { d: ICONS[name] });
  return svg("svg", { viewBox: "0 0 24 24", class: `icon ${name}`, "aria-hidden": true }, shape);
}

export function iconButton(name, label, onclick) {
  return el("button.square", { title: label, "aria-label": label, onclick }, icon(name));
}
