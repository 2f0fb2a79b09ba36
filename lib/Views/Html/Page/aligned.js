// The pane of a diff in which the same operation stands in the same row.

import { fateOf, SIDES } from "./changes.js";
import { h, show } from "./dom.js";
import { baseName, hex, place } from "./format.js";
import { PAN_COLUMNS, Pane, scrollMarks, usualColumns } from "./pane.js";
import { colour } from "./syntax.js";

const SIDE_MARGIN_COLUMNS = 16;
const SIGNS = { old: "-", new: "+", moved: "~" };

function sideCaption(name, kernel) {
  // A baseline keeps no registers, which would otherwise look like a difference.
  const isBare = kernel?.instructions.length > 0 && !kernel.instructions.some(({ text }) => /\bR\d/.test(text));
  const file = kernel ? baseName(kernel.input ?? "") : "no such kernel";
  return h("span.side", {}, name, h("span.faint", {}, file, isBare && ", without registers"));
}

export class AlignedPane extends Pane {
  constructor(pick) {
    super("aligned", "SASS", pick);
    this.element.classList.add("aligned");
  }

  open(changes) {
    this.changes = changes;
    this.rows = changes.rows;
    const texts = changes.kernels.flatMap((kernel) => kernel?.instructions.map(({ text }) => text) ?? []);
    this.columns = 2 * (SIDE_MARGIN_COLUMNS + usualColumns(texts));
    this.longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
    this.panTo(0);
    show(this.caption, SIDES.map((name, side) => sideCaption(name, changes.kernels[side])));
    this.list.reset(this.rows.length);
  }

  /** Each half pans within its own column, so that both stay in view. */
  panTo(columns) {
    this.panned = Math.max(0, Math.min(this.longest - PAN_COLUMNS, columns));
    this.element.style.setProperty("--pan", `${-this.panned}ch`);
  }

  pan(by) {
    this.panTo(this.panned + by * PAN_COLUMNS);
  }

  textOf(row) {
    const items = SIDES.map((_, side) => this.changes.instructionAt(row, side));
    return items.map((item) => (item ? `0x${hex(item.offset)} ${item.text}` : "")).join("\n");
  }

  drawMarks() {
    const marksOf = (name) => {
      const rows = [...this.rows.keys()].filter((row) => fateOf(this.rows[row]) === name);
      return scrollMarks(rows, this.rows.length, `.${name}`);
    };
    return [SIDES.map(marksOf), super.drawMarks()];
  }

  draw(row) {
    const fate = fateOf(this.rows[row]);
    const half = (_, side) => {
      const item = this.changes.instructionAt(row, side);
      if (!item) return h("span.side.absent");
      const depth = this.changes.models[side].nests[item.loop]?.length ?? 0;
      return h(
        `span.side.${fate}`,
        { title: `${item.text}\n${place(item.source)}` },
        h("span.label", {}, hex(item.offset)),
        h("span.sign", {}, SIGNS[fate]),
        depth > 0 && h("span.nest", { style: `--depth:${depth}` }),
        h("span.text", {}, colour("sass", item.text)),
        h("span.faint", {}, item.source && `:${item.source.line}`),
      );
    };
    const element = h("div.row", {}, SIDES.map(half));
    element.classList.toggle("lit", this.lit.has(row));
    element.classList.toggle("chosen", row === this.chosen);
    return element;
  }
}
