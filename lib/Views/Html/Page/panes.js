// One stage of the lowering as a list of lines that can be lit.

import { h, show } from "./dom.js";
import { counted, percent } from "./format.js";
import { VirtualList } from "./list.js";
import { colour } from "./syntax.js";

const TITLES = { source: "Source", ir: "LLVM IR", ptx: "PTX", sass: "SASS" };

/** The scroll bar's marks are rounded to this many places. */
const MARK_PLACES = 200;

/** Marks beside a scroll bar, for rows out of `count`. */
export function scrollMarks(rows, count, style = "") {
  const places = new Set(rows.map((r) => Math.floor((MARK_PLACES * r) / count)));
  return [...places].map((at) =>
    h(`i${style}`, { style: `top:${(100 * at) / MARK_PLACES}%` }),
  );
}

export class Pane {
  constructor(stage, pick, scrolled) {
    this.stage = stage;
    this.rows = [];
    this.lit = new Set();
    this.chosen = null;
    this.list = new VirtualList({
      label: TITLES[stage],
      draw: (index) => this.draw(index),
      pick,
      scrolled,
    });
    this.tally = h("span.faint");
    this.marks = h("div.marks");
    this.element = h(
      "section.pane",
      { id: stage },
      h("h2", {}, TITLES[stage], this.tally),
      h("div.body", {}, this.list.element, this.marks),
    );
    this.toggle = h("button", { onclick: () => this.flip() }, TITLES[stage]);
  }

  get isShown() {
    return !this.element.hidden;
  }

  flip() {
    this.isFolded = !this.isFolded;
    this.showOrHide();
  }

  showOrHide() {
    this.element.hidden = this.isFolded || !this.rows.length;
    this.toggle.disabled = !this.rows.length;
    this.toggle.setAttribute("aria-pressed", this.isShown);
  }

  open(model) {
    this.model = model;
    this.rows = model.rows[this.stage];
    const most = (size) => this.rows.reduce((m, r) => Math.max(m, size(r)), 0);
    this.hottest = most((row) => row.heat ?? 0);
    this.element.style.setProperty("--label", `${most((r) => r.label.length)}ch`);
    this.showOrHide();
    const gutter = model.hasHeat ? 16 : 10;
    this.list.reset(this.rows.length, gutter + most((row) => row.text.length));
  }

  /** Lights rows, and scrolls to the chosen one, or `first`, or any. */
  light(lit, chosen, first) {
    this.lit = lit;
    this.chosen = chosen;
    const all = counted(this.rows.length, "line");
    show(this.tally, lit.size ? `${lit.size} of ${all}` : all);
    show(this.marks, scrollMarks([...lit], this.rows.length));
    this.list.redraw();
    if (chosen !== null || lit.size) this.list.reveal(chosen ?? first ?? this.nextLit(-1));
  }

  /** The first lit row after `index`, going round. */
  nextLit(index) {
    const rows = [...this.lit].sort((a, b) => a - b);
    return rows.find((row) => row > index) ?? rows[0];
  }

  /** The next row after the chosen one that holds `text`, going round. */
  find(text) {
    const start = (this.chosen ?? -1) + 1;
    for (let step = 0; step < this.rows.length; ++step) {
      const index = (start + step) % this.rows.length;
      if (this.rows[index].text.toLowerCase().includes(text.toLowerCase()))
        return index;
    }
    return null;
  }

  drawHeat(heat = 0) {
    const level = this.hottest ? Math.sqrt(heat / this.hottest) : 0;
    return h(
      "span.heat",
      { style: `--level:${Math.round(60 * level)}%` },
      heat >= 0.001 && percent(heat),
    );
  }

  draw(index) {
    const row = this.rows[index];
    if (row.isHeading) return h("div.row.heading", {}, row.text);
    const depth = this.model.nests[row.item?.loop]?.length ?? 0;
    const element = h(
      "div.row",
      {},
      h(
        "span.gutter",
        {},
        h(`span.flag.${row.severity ?? "none"}`, {
          title: row.findings?.map((f) => f.kind).join(", ") ?? null,
        }),
        h("span.label", {}, row.label),
        this.model.hasHeat && this.drawHeat(row.heat),
      ),
      depth > 0 && h("span.nest", { style: `--depth:${depth}` }),
      h("span.text", {}, colour(this.stage, row.text)),
    );
    element.classList.toggle("dim", Boolean(row.dim));
    element.classList.toggle("lit", this.lit.has(index));
    element.classList.toggle("chosen", index === this.chosen);
    return element;
  }
}
