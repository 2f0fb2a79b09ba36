// Builds elements. Text only ever becomes text nodes, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null) node.setAttribute(name, value);
  }
  return show(node, children);
}

/** Replaces the children of a node. Lists nest, and what is absent is left out. */
export function show(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity))
    if (child || child === 0) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/** An element from "tag.class.class", its attributes and its children. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(node, attributes, children);
}

/** A picture that scales with its card. */
export function picture(label, width, height, ...children) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", { viewBox, role: "img", "aria-label": label }, children);
}

export function card(selector, title, ...children) {
  return h(`section.card${selector}`, {}, h("h3", {}, title), children);
}

/** Without an action, it is plain text. */
export function link(onclick, ...children) {
  if (!onclick) return h("span", {}, children);
  return h("button.link", { type: "button", onclick }, children);
}

export function badge(style, text) {
  return h(`span.badge.${style}`, {}, text);
}

export const sentences = (texts) => texts.map((text) => text && h("p", {}, text));

/** Terms and their values, without those that have none. */
export function terms(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    {},
    known.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
  );
}

export function table(headings, rows) {
  const line = (tag, cells) =>
    h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  return h("table", {}, line("th", headings), rows.map((r) => line("td", r)));
}
