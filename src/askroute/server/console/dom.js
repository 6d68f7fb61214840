// Builds elements. Strings only ever become text nodes, so stored text cannot turn into markup.

const SVG = "http://www.w3.org/2000/svg";

const ICONS = {
  ask: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 9h8M8 12.5h5",
  entries: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  review: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  import: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v5h16v-5",
  quality: "M4 20h16M7 16v-4M12 16V5M17 16V9",
  audit: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
};

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  show(element, children);
  return element;
}

/** An element such as `h("p.muted", {title: "..."}, "text")`. Functions among the attributes are listeners. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  return fill(element, attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace an element's content. Lists are flattened, and `null` and `false` are left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
}

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const percent = (share, digits = 0) => (share == null ? "–" : `${(share * 100).toFixed(digits)}%`);

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
