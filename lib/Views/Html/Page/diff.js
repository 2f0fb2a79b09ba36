// The page of a diff: two kernels' instructions, row by row.

import { readAddress, writeAddress } from "./address.js";
import { KernelList, mountFrame, splitter, stat } from "./chrome.js";
import { badge, card, h, show, table, terms } from "./dom.js";
import { culprit, figure, hex, occupancyShare, percent, place, shortName } from "./format.js";
import { VirtualList } from "./list.js";
import { scrollMarks } from "./panes.js";
import { runCard } from "./run.js";
import { colour } from "./syntax.js";
import { timelineCard } from "./timeline.js";

const SIDES = ["old", "new"];

function verdictBadge({ verdict, regressions, improvements }) {
  if (regressions.length) return badge("warning", "worse");
  return improvements.length ? badge("good", "better") : badge("note", verdict);
}

/** "same", "moved", "old" for a row that went, or "new" for one that came. */
function changeOf([before, after, isMoved]) {
  if (isMoved) return "moved";
  return before === null ? "new" : after === null ? "old" : "same";
}

function diffHeading(change, kernels) {
  const both = (label, read) => {
    const values = new Set(kernels.filter(Boolean).map((kernel) => read(kernel) ?? "?"));
    return stat(label, [...values].join(" \u2192 "));
  };
  return [
    h("h1", { title: change.demangled }, shortName(change)),
    badge("note", change.verdict),
    both("", (kernel) => kernel.arch),
    both("registers", (kernel) => kernel.registers),
    both("occupancy", (kernel) => kernel.occupancy && percent(occupancyShare(kernel))),
    both("B spilled", (kernel) => kernel.spill_bytes),
  ];
}

function causeCard({ origin, time, lines, experiments }) {
  if (!origin) return null;
  const times = (each) => `${figure(each.old_us)} \u2192 ${figure(each.new_us)} \u00b5s`;
  const proof = experiments.find((each) => each.proof);
  return card(
    ".wide.difference",
    "Why they differ",
    terms([
      ["time", time && `${times(time)}, ${time.measured ? "measured" : "estimated"}`],
      ["lines", lines.map((line) => `${place(line.source)}: ${times(line)}`).join("; ")],
      ["cause", [h("b", {}, culprit(origin)), badge("note", origin.confidence), " ", origin.reason]],
      ["proof", proof && `${proof.change}: ${proof.result}`],
    ]),
  );
}

function totalsCards(change) {
  const { loops, opcodes } = change;
  const size = (side) =>
    side ? `${side.instructions}${side.unroll > 1 ? ` (\u00d7${side.unroll})` : ""}` : "";
  const loopRows = loops.map((loop) => [
    place((loop.new ?? loop.old).source),
    size(loop.old),
    size(loop.new),
  ]);
  const opcodeRows = opcodes.map((count) => [count.opcode, count.old, count.new]);
  return [
    causeCard(change),
    loops.length > 0 && card(".narrow", "Instructions in loops", table(["", ...SIDES], loopRows)),
    opcodes.length > 0 && card(".narrow", "Operations", table(["", ...SIDES], opcodeRows)),
    runCard(change.origin),
  ];
}

export class DiffPage {
  /** `reports` holds the old and the new; `alignment` has each change's rows. */
  constructor(reports, changes, alignment) {
    this.changes = changes;
    this.alignment = alignment;
    this.pairs = alignment.map((pair) =>
      SIDES.map((side, at) => reports[at].kernels[pair[side]]),
    );
    this.named = this.pairs.map(([before, after]) => after ?? before);
    this.mount();
    this.followAddress();
    addEventListener("hashchange", () => this.followAddress());
  }

  mount() {
    this.kernels = new KernelList(
      this.named,
      (index) => verdictBadge(this.changes[index]),
      (index) => this.openKernel(index),
    );
    this.list = new VirtualList({
      label: "Aligned instructions",
      draw: (row) => this.draw(row),
      pick: (row) => this.chooseRow(row),
    });
    this.heading = h("div.title");
    this.side = h("section.findings");
    this.marks = h("div.marks");
    this.cards = h("div.cards");
    const inspector = h("section.inspector", {}, this.cards);
    mountFrame({
      heading: this.heading,
      kernels: this.kernels,
      side: this.side,
      main: [
        h(
          "section.pane.aligned",
          {},
          h("h2", {}, SIDES.map((side) => h("span.side", {}, side))),
          h("div.body", {}, this.list.element, this.marks),
        ),
        splitter(inspector),
        inspector,
      ],
      keys: [[["p", "n"], "previous, next difference", (i) => this.stepChange(i ? 1 : -1)]],
      move: (key) => {
        const row = this.list.stepFrom(this.chosen ?? -1, key);
        this.chooseRow(row);
        return row !== null;
      },
    });
  }

  followAddress() {
    const { index, fields } = readAddress(this.named);
    const firstChanged = this.changes.findIndex((c) => c.verdict !== "identical");
    this.openKernel(index ?? Math.max(0, firstChanged));
    this.chooseRow(fields.get("row") - 1);
  }

  openKernel(index) {
    const change = this.changes[index];
    this.index = index;
    this.rows = this.alignment[index].rows;
    this.chosen = null;
    this.kernels.mark(index);
    show(this.heading, diffHeading(change, this.pairs[index]));
    const entries = [
      change.regressions.map((each) => this.entry(each, "warning", 1)),
      change.improvements.map((each) => this.entry(each, "good", 0)),
    ].flat();
    const none = h("p.faint", {}, "Nothing got better or worse.");
    show(this.side, h("h2", {}, "Changes"), entries.length ? entries : none);
    const marksOf = (side) => {
      const rows = [...this.rows.keys()].filter((row) => changeOf(this.rows[row]) === side);
      return scrollMarks(rows, this.rows.length, `.${side}`);
    };
    show(this.marks, SIDES.map(marksOf));
    show(this.cards, totalsCards(change));
    this.list.reset(this.rows.length);
    writeAddress(this.named, index);
  }

  instructionAt(row, side) {
    return this.pairs[this.index][side]?.instructions[this.rows[row][side]];
  }

  /** A regression or an improvement, which leads to its line on one side. */
  entry({ kind, message, source, origin }, style, side) {
    const onclick = () => {
      const finding = this.pairs[this.index][side]?.findings.find(
        (each) => each.kind === kind && place(each.source) === place(source),
      );
      const isEvidence = (item) =>
        finding ? finding.offsets.includes(item.offset) : place(item.source) === place(source);
      const items = this.rows.map((_, row) => this.instructionAt(row, side));
      this.chooseRow(items.findIndex((item) => item && isEvidence(item)));
    };
    return h(
      "button.entry",
      { onclick },
      h("span.headline", {}, badge(style, kind), h("span.faint", {}, place(source))),
      h("span.message", {}, message),
      origin && h("span.faint", {}, `${culprit(origin)}, ${origin.confidence}`),
    );
  }

  draw(row) {
    const change = changeOf(this.rows[row]);
    const half = (_, side) => {
      const item = this.instructionAt(row, side);
      if (!item) return h("span.side.absent");
      return h(
        `span.side.${change}`,
        {},
        h("span.label", {}, hex(item.offset)),
        h("span.sign", {}, { old: "-", new: "+", moved: "~" }[change]),
        h("span.text", {}, colour("sass", item.text)),
        h("span.faint", {}, place(item.source)),
      );
    };
    return h(row === this.chosen ? "div.row.chosen" : "div.row", {}, SIDES.map(half));
  }

  chooseRow(row) {
    if (!this.rows[row]) return;
    this.chosen = row;
    this.list.redraw();
    this.list.reveal(row);
    const histories = SIDES.map((name, side) => {
      const item = this.instructionAt(row, side);
      const title = item && `History of ${name} ${hex(item.offset)}`;
      return item && timelineCard(this.pairs[this.index][side], item, { title });
    });
    show(this.cards, histories, totalsCards(this.changes[this.index]));
    writeAddress(this.named, this.index, { row: row + 1 });
  }

  /** Goes to the start of the next run of rows that differ. */
  stepChange(by) {
    const differs = (row) => row >= 0 && changeOf(this.rows[row]) !== "same";
    let row = (this.chosen ?? -1) + by;
    while (this.rows[row] && !(differs(row) && !differs(row - 1))) row += by;
    this.chooseRow(row);
  }
}
