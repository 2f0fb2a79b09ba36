// A titled list of lines that can be lit, chosen, panned and folded.

import { h, show } from "./dom.js";
import { counted } from "./format.js";
import { VirtualList } from "./list.js";

export const COLUMN_PIXELS = 7.25;
export const PAN_COLUMNS = 16;

/** The scroll bar's marks are rounded to this many places. */
const MARK_PLACES = 200;

/** Marks beside a scroll bar, for rows out of `count`. */
export function scrollMarks(rows, count, style = "") {
  const places = new Set(rows.map((r) => Math.floor((MARK_PLACES * r) / count)));
  return [...places].map((at) =>
    h(`i${style}`, { style: `top:${(100 * at) / MARK_PLACES}%` }),
  );
}

const NARROWEST = 24;
const WIDEST = 80;

/** The columns in which `share` of the texts fit. A few long ones must not decide it. */
export function usualColumns(texts, share = 0.85) {
  const lengths = Uint32Array.from(texts, (text) => text.length).sort();
  const usual = lengths[Math.ceil(share * lengths.length) - 1] ?? 0;
  return Math.max(NARROWEST, Math.min(WIDEST, usual));
}

/**
 * A subclass has `draw(index)` and `textOf(index)`, and sets `rows`, and the
 * `columns` that it wants.
 */
export class Pane {
  /** `pick(index, how)` hears which row the reader wants. */
  constructor(id, title, pick, scrolled) {
    this.title = title;
    this.pick = pick;
    this.rows = [];
    this.lit = new Set();
    this.chosen = null;
    this.list = new VirtualList({ label: title, draw: (index) => this.draw(index), pick, scrolled });
    this.caption = h("span.caption", {}, title);
    this.tally = h("span.faint");
    this.marks = h("div.marks");
    this.toggle = h("button.fold", { "aria-label": title }, this.caption, this.tally);
    this.element = h(
      "section.pane",
      { id },
      h("h2", {}, this.toggle),
      h("div.body", {}, this.list.element, this.marks),
    );
  }

  get isOpen() {
    return this.rows.length > 0 && !this.element.classList.contains("folded");
  }

  setOpen(isOpen) {
    const wasOpen = this.isOpen;
    this.element.hidden = !this.rows.length;
    this.element.classList.toggle("folded", !isOpen);
    this.toggle.title = `${isOpen ? "Fold" : "Unfold"} ${this.title}`;
    this.toggle.setAttribute("aria-expanded", isOpen);
    // A folded list cannot scroll, so it catches up now.
    if (isOpen && !wasOpen) this.reveal(this.target);
  }

  reveal(index) {
    this.target = index;
    if (this.isOpen && index !== undefined) this.list.reveal(index);
  }

  /** Lights rows, and scrolls to the chosen one, or `first`, or any. */
  light(lit, chosen, first) {
    this.lit = lit;
    this.chosen = chosen;
    const all = counted(this.rows.length, "line");
    show(this.tally, lit.size ? `${lit.size} of ${all}` : all);
    show(this.marks, this.drawMarks());
    this.list.redraw();
    if (chosen !== null || lit.size) this.reveal(chosen ?? first ?? this.nextLit(-1));
  }

  drawMarks() {
    return scrollMarks([...this.lit], this.rows.length);
  }

  /** The first lit row after `index`, going round. */
  nextLit(index) {
    const rows = [...this.lit].sort((a, b) => a - b);
    return rows.find((row) => row > index) ?? rows[0];
  }

  revealNext() {
    if (this.lit.size) this.reveal(this.nextLit(this.list.visible()[1]));
  }

  rowsWith(lowerCase) {
    return [...this.rows.keys()].filter((index) => this.textOf(index).toLowerCase().includes(lowerCase));
  }

  pan(by) {
    this.list.element.scrollLeft += by * PAN_COLUMNS * COLUMN_PIXELS;
  }

  press(key) {
    const from = this.chosen ?? (this.lit.size ? this.target : this.list.visible()[0] - 1);
    const row = this.list.stepFrom(from, key);
    if (row !== null) this.pick(row, "step");
    return row !== null;
  }
}
