// What the report and the diff share: the frame, the kernel list, the theme
// and the keys.

import { h, show, terms } from "./dom.js";
import { counted, shortName } from "./format.js";
import { VirtualList } from "./list.js";

export function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

export class KernelList {
  /** `mark(index)` is what stands beside a name; `pick(index)` opens it. */
  constructor(kernels, mark, pick) {
    this.kernels = kernels;
    this.pick = pick;
    this.current = 0;
    this.shown = [];
    const showArch = new Set(kernels.map((kernel) => kernel.arch)).size > 1;
    this.list = new VirtualList({
      label: "Kernels",
      pick: (row) => pick(this.shown[row]),
      draw: (row) => {
        const index = this.shown[row];
        const kernel = kernels[index];
        return h(
          `div.row${index === this.current ? ".chosen" : ""}`,
          { title: kernel.demangled },
          h("span.name", {}, shortName(kernel)),
          showArch && h("span.faint", {}, kernel.arch),
          mark(index),
        );
      },
    });
    this.search = h("input", {
      type: "search",
      placeholder: `Search ${counted(kernels.length, "kernel")}`,
      "aria-label": "Search kernels",
      oninput: () => this.filter(),
      onkeydown: (event) => {
        if (event.key !== "Enter" || !this.shown.length) return;
        pick(this.shown[0]);
        this.search.blur();
      },
    });
    this.element = h("nav.kernels", {}, this.search, this.list.element);
    this.filter();
  }

  /** Keeps the kernels that hold every word: in a name, or a finding's kind. */
  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    this.shown = [...this.kernels.keys()].filter((index) => {
      const { name, demangled, arch, findings } = this.kernels[index];
      const text = [name, demangled, arch, ...findings.map((f) => f.kind)];
      return words.every((word) => text.join(" ").toLowerCase().includes(word));
    });
    this.list.reset(this.shown.length);
  }

  mark(index) {
    this.current = index;
    this.list.redraw();
    if (this.shown.includes(index)) this.list.reveal(this.shown.indexOf(index));
  }

  step(by) {
    const next = this.shown[this.shown.indexOf(this.current) + by];
    if (next !== undefined) this.pick(next);
  }
}

export function stat(label, value, title = null) {
  if (value === null || value === undefined) return null;
  return h("span.stat", { title }, h("b", {}, value), ` ${label}`);
}

/**
 * Lays the page out and listens for keys. `keys` has rows of [key names,
 * meaning, action]; `move(key)` takes any other key, and says if it used it.
 */
export function mountFrame({ heading, tools, kernels, side, main, keys, move }) {
  const help = h("dialog", { onclick: () => help.close() });
  const bindings = [
    ...keys,
    [["[", "]"], "previous, next kernel", (i) => kernels.step(i ? 1 : -1)],
    [["/"], "search kernels", () => kernels.search.select()],
    [["t"], "light or dark", toggleTheme],
    [["?"], "these keys", () => help.showModal()],
  ];
  const caps = (names) => names.map((name) => h("kbd", {}, name.replace("Arrow", "")));
  show(
    help,
    h("h3", {}, "Keys"),
    terms([
      [caps(["Up", "Down", "k", "j"]), "previous, next line"],
      ...bindings.map(([names, meaning]) => [caps(names), meaning]),
    ]),
  );
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
    if (event.target.matches("input")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.key === "Enter" && event.target.matches("button, summary")) return;
    const [names, , act] = bindings.find(([n]) => n.includes(event.key)) ?? [];
    act?.(names.indexOf(event.key));
    if (act || move(event.key)) event.preventDefault();
  });
  show(
    document.body,
    h(
      "header",
      {},
      h("span.brand", {}, "Gestell"),
      heading,
      tools,
      h("button.theme", { title: "Light or dark (t)", onclick: toggleTheme }, "Theme"),
      h("button", { title: "Keys (?)", onclick: () => help.showModal() }, "Keys"),
    ),
    h("aside", {}, kernels.element, side),
    h("main", {}, main),
    help,
  );
}

/** A bar that is dragged to change the height of the element under it. */
export function splitter(below) {
  const bar = h("div.splitter", {
    onpointerdown: (event) => bar.setPointerCapture(event.pointerId),
    onpointermove: (event) => {
      if (bar.hasPointerCapture(event.pointerId))
        below.style.height = `${innerHeight - event.clientY}px`;
    },
  });
  return bar;
}
