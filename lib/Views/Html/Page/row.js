// The row of panes. It shares out the width, and folds the panes for which there
// is no room: two that can be read are worth more than four that are cut off.

import { h } from "./dom.js";
import { COLUMN_PIXELS } from "./pane.js";
import { splitter } from "./splitter.js";

const LEAST_OPEN = 2;
const LEAST_PIXELS = 100;
const WIDENING = 1.25;
/** A pane is still worth opening with this much of the width that it wants. */
const TIGHTEST = 0.95;

export class PaneRow {
  /** `panes` go from left to right; `byWorth` has those to fold first at its end. */
  constructor(panes, byWorth, active) {
    this.panes = panes;
    this.byWorth = byWorth;
    this.active = active;
    // What the reader decided outlasts a change of kernel.
    this.wishes = new Map();
    this.weights = new Map();
    this.bars = panes.map((pane) =>
      splitter("x", `Resize ${pane.title}`, (pixels) => this.moveEdge(pane, pixels)),
    );
    for (const pane of panes) {
      pane.toggle.addEventListener("click", () => this.flip(pane));
      pane.list.element.addEventListener("focus", () => (this.active = pane));
    }
    this.element = h("div.panes", {}, panes.map((pane, at) => [pane.element, this.bars[at]]));
    addEventListener("resize", () => this.arrange());
  }

  get open() {
    return this.panes.filter((pane) => pane.isOpen);
  }

  isShut(pane) {
    return this.wishes.get(pane) === false;
  }

  arrange() {
    const hadFocus = this.holdsKeys();
    const present = this.byWorth.filter((pane) => pane.rows.length);
    if (!present.includes(this.active) || this.isShut(this.active))
      this.active = present.find((pane) => !this.isShut(pane)) ?? present[0] ?? this.active;
    const open = present.filter((pane) => pane === this.active || this.wishes.get(pane));
    const room = this.element.clientWidth / COLUMN_PIXELS / TIGHTEST;
    for (const pane of present) {
      if (open.includes(pane) || this.isShut(pane)) continue;
      const columns = open.reduce((sum, each) => sum + each.columns, pane.columns);
      if (open.length < LEAST_OPEN || columns <= room) open.push(pane);
    }
    for (const pane of this.panes) pane.setOpen(open.includes(pane));
    this.shareWidth();
    if (hadFocus) this.focus();
  }

  weightOf(pane) {
    return this.weights.get(pane) ?? pane.columns;
  }

  shareWidth() {
    const { open } = this;
    this.panes.forEach((pane, at) => {
      pane.element.style.flexGrow = pane.isOpen ? this.weightOf(pane) : 0;
      this.bars[at].hidden = !pane.isOpen || pane === open.at(-1);
    });
  }

  /** Moves the right edge of `pane`, at the expense of the next that is open. */
  moveEdge(pane, pixels) {
    const next = this.open[this.open.indexOf(pane) + 1];
    const [own, other] = [pane, next].map(({ element }) => element.getBoundingClientRect().width);
    const width = Math.max(LEAST_PIXELS, Math.min(own + other - LEAST_PIXELS, own + pixels));
    const weight = this.weightOf(pane) + this.weightOf(next);
    this.weights.set(pane, (weight * width) / (own + other));
    this.weights.set(next, weight - this.weightOf(pane));
    this.shareWidth();
  }

  widen(by) {
    this.weights.set(this.active, Math.max(1, this.weightOf(this.active) * WIDENING ** by));
    this.shareWidth();
  }

  flip(pane) {
    if (!pane.rows.length || (pane.isOpen && this.open.length === 1)) return;
    // To open one pane is not to ask that another should fold.
    if (!pane.isOpen) for (const other of this.open) this.wishes.set(other, true);
    this.wishes.set(pane, !pane.isOpen);
    this.arrange();
  }

  /** Whether no other part of the page has the focus. */
  holdsKeys() {
    return document.activeElement === document.body || this.element.contains(document.activeElement);
  }

  activate(pane) {
    this.active = pane;
    if (this.isShut(pane)) this.wishes.delete(pane);
    if (!pane.isOpen) this.arrange();
    else if (this.holdsKeys()) this.focus();
  }

  focus() {
    this.active.list.element.focus({ preventScroll: true });
  }

  press(key) {
    return this.active.press(key);
  }
}
