// The frame around a report or a diff: the header, the side bar and the keys.

import { h, show } from "./dom.js";
import { Finder } from "./finder.js";
import { keysDialog, listenForKeys } from "./keys.js";
import { splitter } from "./splitter.js";

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

export function stat(label, value, title = null) {
  if (value === null || value === undefined) return null;
  return h("span.stat", { title }, h("b", {}, value), ` ${label}`);
}

/** A line over the code, for what the reader asked for and could not have. */
export class Notice {
  constructor() {
    this.element = h("p.notice", { role: "alert", hidden: "" });
  }

  say(text) {
    show(this.element, text).hidden = !text;
  }
}

/**
 * Lays out the parts of `page`, with `top` over its panes. `keys` has the page's
 * own rows of [key names, meaning, action].
 */
export function mountFrame(page, top, keys) {
  const { heading, kernels, entries, notice, row, inspector } = page;
  const finder = new Finder(row);
  const bindings = [
    [["Up", "Down", "k", "j"], "move in the part that has the focus"],
    ...keys,
    [["Shift+ArrowLeft", "Shift+ArrowRight", "H", "L"], "pan the pane", (i) => row.active.pan(i % 2 ? 1 : -1)],
    [["<", ">"], "narrow, widen the pane", (i) => row.widen(i ? 1 : -1)],
    [row.panes.map((_, at) => `${at + 1}`), "fold or unfold a pane", (i) => row.flip(row.panes[i])],
    [["Enter"], "scroll to the next lit lines", () => row.panes.forEach((pane) => pane.revealNext())],
    [["i"], "go to the cards, and back", () => (inspector.hasFocus ? row : inspector).focus()],
    [["f"], "find in the code", () => finder.input.select()],
    [["[", "]"], "previous, next kernel", (i) => kernels.step(i ? 1 : -1)],
    [["/"], "search kernels", () => kernels.search.select()],
    [["Escape"], "choose nothing", () => page.choose({})],
    [["t"], "light or dark", toggleTheme],
    [["?"], "these keys", () => help.showModal()],
  ];
  const help = keysDialog(bindings);
  listenForKeys([kernels, entries, inspector], row, bindings);
  const side = h("aside", {}, kernels.element, entries.element);
  const resize = (element, size, pixels) => {
    element.style[size] = `${element.getBoundingClientRect()[size] + pixels}px`;
  };
  show(
    document.body,
    h(
      "header",
      {},
      h("span.brand", {}, "Gestell"),
      heading,
      finder.element,
      h("button.theme", { title: "Light or dark (t)", onclick: toggleTheme }, "Theme"),
      h("button", { title: "Keys (?)", onclick: () => help.showModal() }, "Keys"),
    ),
    side,
    splitter("x", "Resize the side bar", (pixels) => resize(side, "width", pixels)),
    h(
      "main",
      {},
      notice.element,
      top,
      row.element,
      splitter("y", "Resize the cards", (pixels) => resize(inspector.element, "height", -pixels)),
      inspector.element,
    ),
    help,
  );
}
