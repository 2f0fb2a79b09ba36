// The page of a diff: two kernels' instructions, row by row, beside the source.

import { AlignedPane } from "./aligned.js";
import { KernelChanges, NEW, OLD, SIDES } from "./changes.js";
import { mountFrame, stat } from "./chrome.js";
import { changeCards, changeSummary, differenceCards } from "./differences.js";
import { badge, card, h, link, show, terms } from "./dom.js";
import { EntryList } from "./entries.js";
import { hex, occupancyShare, percent, place, shortName } from "./format.js";
import { failureBanner, failureCards, setupCard } from "./inputs.js";
import { KernelList } from "./kernels.js";
import { Page } from "./page.js";
import { PaneRow } from "./row.js";
import { StagePane } from "./stage.js";
import { timelineCard } from "./timeline.js";

/** The two sides' SASS come first where the width is short. */
const MOST_SOURCE_COLUMNS = 52;

function verdictBadge({ verdict, regressions, improvements }) {
  if (regressions.length) return badge("warning", "worse");
  return improvements.length ? badge("good", "better") : badge("note", verdict);
}

function diffHeading({ diff, kernels }, file) {
  const both = (read) => [...new Set(kernels.filter(Boolean).map((kernel) => read(kernel) ?? "?"))].join(" \u2192 ");
  return [
    h("h1", { title: diff.demangled }, both(shortName)),
    file && h("span.file", {}, file),
    badge("note", diff.verdict),
    stat("", both((kernel) => kernel.arch)),
    stat("registers", both((kernel) => kernel.registers)),
    stat("occupancy", both((kernel) => kernel.occupancy && percent(occupancyShare(kernel)))),
    stat("B spilled", both((kernel) => kernel.spill_bytes)),
  ];
}

/** The fields that choose a line of one side. */
const LINE_FIELDS = new Map([
  ["source", ["source", NEW]],
  ["sass", ["sass", NEW]],
  ["old-source", ["source", OLD]],
  ["old-sass", ["sass", OLD]],
]);

export class DiffPage extends Page {
  /** `reports` holds the old and the new; `alignment` has each diff's rows. */
  constructor(reports, diffs, alignment) {
    super(alignment.map((pair) => reports[NEW].kernels[pair.new] ?? reports[OLD].kernels[pair.old]));
    this.reports = reports;
    this.diffs = diffs;
    this.alignment = alignment;
    this.mount();
    const firsts = [
      diffs.findIndex((diff) => diff.regressions.length),
      diffs.findIndex((diff) => diff.improvements.length),
      diffs.findIndex((diff) => diff.verdict !== "identical"),
    ];
    this.start(firsts.find((index) => index >= 0) ?? 0);
  }

  /** The links into one side. */
  goOn = (side) => {
    const prefix = side === OLD ? "old-" : "";
    return {
      line: (stage, row, how) => this.choose({ [prefix + stage]: this.changes.models[side].linkOf(stage, row) }, how),
      source: ({ file, line }) => this.choose({ [`${prefix}source`]: `${file}:${line}` }),
      to: (choice) => this.choose(choice),
    };
  };

  mount() {
    this.kernels = new KernelList(
      this.named,
      (index) => verdictBadge(this.diffs[index]),
      (index, how) => this.chooseKernel(index, how),
    );
    this.source = new StagePane("source", (row, how) => this.goOn(this.side).line("source", row, how));
    this.aligned = new AlignedPane((row, how) => this.choose({ row: row + 1 }, how));
    this.row = new PaneRow([this.source, this.aligned], [this.aligned, this.source], this.aligned);
    this.entries = new EntryList("Changes", (index, how) => this.choose({ change: index + 1 }, how));
    this.heading = h("div.title");
    mountFrame(this, failureBanner(this.reports, () => this.chooseTab("run")), [
      [["ArrowLeft", "ArrowRight", "h", "l"], "go to the source, or to the SASS", (i) => this.enterPane(this.row.panes[i % 2])],
      [["p", "n"], "previous, next difference", (i) => this.stepDifference(i ? 1 : -1)],
    ]);
  }

  openKernel(index) {
    this.changes = new KernelChanges(this.diffs[index], this.alignment[index], this.reports);
    this.kernels.mark(index);
    show(this.heading, diffHeading(this.changes, this.kernels.files.get(this.named[index])));
    this.entries.open(this.changes.changes.map(changeSummary), "Nothing got better or worse.");
    this.aligned.open(this.changes);
    this.showSource(this.changes.kernels[NEW] ? NEW : OLD);
    this.row.arrange();
    this.source.reveal(this.source.model.rowOfSource(this.named[index].source));
  }

  showSource(side) {
    this.side = side;
    if (this.source.model === this.changes.models[side]) return;
    const hadRows = this.source.rows.length > 0;
    this.source.open(this.changes.models[side]);
    this.source.columns = Math.min(this.source.columns, MOST_SOURCE_COLUMNS);
    show(this.source.caption, `Source, ${SIDES[side]}`);
    if (hadRows !== this.source.rows.length > 0) this.row.arrange();
  }

  firstChoice() {
    return this.changes.changes.length ? { change: 1 } : {};
  }

  /**
   * A choice has the aligned `rows` to light and the `first` of them, the `side`
   * whose source to show and the `line` in it, and the `pane` that it was made in.
   */
  resolve(field, value) {
    if (field === "change") return this.changeChoice(value - 1);
    if (field === "row") return this.rowChoice(value - 1);
    const [stage, side] = LINE_FIELDS.get(field) ?? [];
    const model = this.changes.models[side];
    const line = model?.rowOfLink(stage, value);
    if (line === undefined) return null;
    if (stage === "sass") return this.rowChoice(this.changes.places[side].get(line));
    const rows = this.changes.rowsOf([...model.relatives(stage, line).sass], side);
    return { fields: { [field]: model.linkOf(stage, line) }, rows, side, line, pane: this.source };
  }

  changeChoice(index) {
    const change = this.changes.changes[index];
    if (!change) return null;
    const { rows, first, loop } = this.changes.evidenceOf(change);
    return {
      fields: { change: index + 1 },
      rows,
      first,
      side: change.side,
      line: this.changes.models[change.side].rowOfSource(change.source),
      index,
      cards: () => changeCards(change, loop, this.changes, this.goOn),
    };
  }

  rowChoice(row) {
    if (!this.changes.rows[row]) return null;
    const items = SIDES.map((_, side) => this.changes.instructionAt(row, side));
    const side = items[NEW] ? NEW : OLD;
    const termOf = (item, each) => [
      SIDES[each],
      item && [h("code", {}, item.text), item.source && link(() => this.goOn(each).source(item.source), place(item.source))],
    ];
    const history = (item, each) =>
      item && timelineCard(this.changes.kernels[each], item, { where: `${SIDES[each]} ${hex(item.offset)}` });
    return {
      fields: { row: row + 1 },
      rows: [],
      first: row,
      side,
      line: this.changes.models[side].rowOfSource(items[side].source),
      pane: this.aligned,
      cards: () => [card(".narrow.selection", `Row ${row + 1}`, terms(items.map(termOf))), items.map(history)],
    };
  }

  display(found) {
    const { rows = [], first = null, side = this.side, line = null, pane, index } = found ?? {};
    this.showSource(side);
    if (pane) this.row.activate(pane);
    const instructions = rows.map((row) => this.changes.rows[row][side]).filter((each) => each !== null);
    const { source } = this.source.model.relativesOfInstructions(instructions);
    this.source.light(pane === this.source ? new Set() : source, line);
    this.aligned.light(new Set(rows), first);
    this.entries.mark(index);
  }

  tabs(found) {
    return {
      selection: found?.cards,
      kernel: () => differenceCards(this.changes, this.goOn),
      run: () => [
        this.reports.map(failureCards),
        this.reports.map((report, side) => setupCard(`Inputs and tools, ${SIDES[side]}`, report)),
      ],
    };
  }

  enterPane(pane) {
    if (!pane.rows.length) return;
    this.row.activate(pane);
    this.row.focus();
    if (pane.chosen === null && pane.lit.size) pane.pick(pane.target);
  }

  /** Goes to the start of the next run of rows that differ. */
  stepDifference(by) {
    const { changes } = this;
    let row = (this.aligned.chosen ?? -1) + by;
    while (changes.rows[row] && !(changes.differs(row) && !changes.differs(row - 1))) row += by;
    if (changes.rows[row]) this.aligned.pick(row);
    else this.notice.say(`There is no ${by > 0 ? "later" : "earlier"} difference.`);
  }
}
