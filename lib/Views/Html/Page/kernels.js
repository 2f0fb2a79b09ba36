// The list of kernels, which can be searched.

import { h } from "./dom.js";
import { baseName, counted, place, shortName } from "./format.js";
import { VirtualList } from "./list.js";

/** The ways to say where a kernel is from, the shortest first. */
const WHEREABOUTS = [
  ({ input }) => baseName(input ?? ""),
  ({ source }) => place(source),
  ({ input }) => (input ?? "").split("/").slice(-2).join("/"),
  ({ input }) => input,
  ({ demangled }) => demangled,
];

/** For each kernel that shares its name and target with another, its file. */
function filesOfNamesakes(kernels) {
  const groups = Map.groupBy(kernels, (kernel) => `${kernel.arch} ${shortName(kernel)}`);
  const files = new Map();
  for (const group of groups.values()) {
    if (group.length < 2) continue;
    const differs = (way) => new Set(group.map(way)).size === group.length;
    const way = WHEREABOUTS.find(differs) ?? WHEREABOUTS[0];
    for (const kernel of group) files.set(kernel, way(kernel));
  }
  return files;
}

export class KernelList {
  /** `mark(index)` is what stands beside a name; `pick(index, how)` opens it. */
  constructor(kernels, mark, pick) {
    this.kernels = kernels;
    this.pick = pick;
    this.current = 0;
    this.shown = [];
    this.files = filesOfNamesakes(kernels);
    const showArch = new Set(kernels.map((kernel) => kernel.arch)).size > 1;
    this.list = new VirtualList({
      label: "Kernels",
      pick: (row) => pick(this.shown[row]),
      draw: (row) => {
        const index = this.shown[row];
        const kernel = kernels[index];
        return h(
          `div.row${index === this.current ? ".chosen" : ""}`,
          { title: `${kernel.demangled}\n${kernel.input}` },
          h("span.name", {}, shortName(kernel)),
          this.files.has(kernel) && h("span.file", {}, this.files.get(kernel)),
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
        this.list.element.focus();
      },
    });
    this.none = h("p.faint", { role: "status" }, "No kernel matches.");
    this.element = h("nav.kernels", {}, this.search, this.none, this.list.element);
    this.filter();
  }

  /** Keeps the kernels that hold every word: in a name, a file or a finding's kind. */
  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    this.shown = [...this.kernels.keys()].filter((index) => {
      const kernel = this.kernels[index];
      const { name, demangled, arch, input, findings } = kernel;
      const file = this.files.get(kernel) ?? baseName(input ?? "");
      const text = [name, demangled, arch, file, ...findings.map((f) => f.kind)];
      return words.every((word) => text.join(" ").toLowerCase().includes(word));
    });
    this.none.hidden = this.shown.length > 0;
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

  press(key) {
    const row = this.list.stepFrom(this.shown.indexOf(this.current), key);
    if (row !== null) this.pick(this.shown[row], "step");
    return row !== null;
  }
}
