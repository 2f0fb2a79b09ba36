// One kernel of a diff: its aligned rows, what got better or worse, and where in
// the rows each such change lies.

import { KernelModel } from "./model.js";

export const [OLD, NEW] = [0, 1];
export const SIDES = ["old", "new"];

/** "same", "moved", "old" for a row that went, or "new" for one that came. */
export function fateOf([before, after, isMoved]) {
  if (isMoved) return "moved";
  return before === null ? "new" : after === null ? "old" : "same";
}

const isSameLine = (a, b) => Boolean(a && b) && a.file === b.file && a.line === b.line;

function findingOf({ kind, source, message }, kernel) {
  const alike = (kernel?.findings ?? []).filter(
    (finding) => finding.kind === kind && (isSameLine(finding.source, source) || !source),
  );
  // The change's message is the finding's, and then how it grew or shrank.
  return alike.find((finding) => message.startsWith(finding.message)) ?? alike[0];
}

export class KernelChanges {
  /** `diff` is the kernel's entry in the diff, and `alignment` its rows and sides. */
  constructor(diff, alignment, reports) {
    this.diff = diff;
    this.reports = reports;
    this.rows = alignment.rows;
    this.kernels = SIDES.map((name, side) => reports[side].kernels[alignment[name]]);
    this.models = this.kernels.map((kernel, side) => kernel && new KernelModel(kernel, reports[side].sources));
    // For each side, the aligned row of each instruction.
    this.places = SIDES.map((_, side) => new Map(this.rows.map((row, at) => [row[side], at])));
    const { regressions, improvements, price, no_gain } = diff;
    const priceTag = improvements.length ? "price" : "no loss in time";
    this.changes = [
      regressions.map((change) => this.described(change, false, "warning", "regression")),
      improvements.map((change) => this.described(change, true, "good", "improvement")),
      price.map((change) => this.described(change, false, "note", priceTag)),
      no_gain.map((change) => this.described(change, true, "note", "no gain in time")),
    ].flat();
  }

  /** Adds to a change its `finding`, if it has one, and the `side` that it speaks of. */
  described(change, isBetter, style, tag) {
    const finding = findingOf(change, this.kernels[isBetter ? OLD : NEW]);
    const namesOld = finding || (change.kind === "time" && this.diff.lines.length > 0);
    const side = (isBetter && namesOld) || !this.kernels[NEW] ? OLD : NEW;
    const isCure = Boolean(finding) && style === "good";
    if (isCure) tag = change.old === null && change.message === finding.message ? "cured" : "eased";
    return { ...change, finding, side, style, tag, isBetter, isCure };
  }

  instructionAt(row, side) {
    return this.kernels[side]?.instructions[this.rows[row][side]];
  }

  rowsOf(instructions, side) {
    return instructions.map((index) => this.places[side].get(index)).filter((row) => row !== undefined);
  }

  differs(row) {
    return row >= 0 && fateOf(this.rows[row]) !== "same";
  }

  /** The loop of `side` that a change of time or length is most likely about. */
  loopOf({ source, side }) {
    const model = this.models[side];
    const { loops, instructions } = model.kernel;
    const atLine = new Set(instructions.filter((i) => isSameLine(i.source, source)).map((i) => i.loop));
    const named = [...loops.keys()].filter((at) => isSameLine(loops[at].source, source) || atLine.has(at));
    const changed = [...loops.keys()].filter(
      (at) => loops[at].hot && this.rowsOf(model.instructionsInLoop(at), side).some((row) => this.differs(row)),
    );
    // A line that has code outside any loop is a better lead than a loop elsewhere.
    const isBlamed = this.diff.lines.length > 0 && atLine.size > 0;
    const candidates = named.length || isBlamed ? named : changed;
    const weight = (at) => loops[at].estimated_us ?? loops[at].instructions * (loops[at].hot ? 2 : 1);
    return candidates.sort((a, b) => weight(b) - weight(a))[0];
  }

  /** The rows of a loop, with those of the loop that the diff pairs it with. */
  rowsOfLoop(loop, side) {
    const pair = this.diff.loops.find((each) => each[SIDES[side]]?.loop === loop);
    const rows = SIDES.flatMap((name, each) => {
      const own = each === side ? loop : pair?.[name]?.loop;
      return own === undefined ? [] : this.rowsOf(this.models[each].instructionsInLoop(own), each);
    });
    return [...new Set(rows)].sort((a, b) => a - b);
  }

  /** The `rows` that show a change, the `first` to look at, and its `loop`, if any. */
  evidenceOf(change) {
    const { finding, kind, side, source, isBetter } = change;
    const model = this.models[side];
    const among = (instructions, of) => ({
      rows: this.rowsOf(instructions, of),
      first: this.places[of].get(this.models[of].exampleOf(instructions)),
    });
    if (finding?.offsets.length) return among(model.evidenceOf(finding), side);
    const worse = isBetter ? OLD : NEW;
    const { kernel } = this.models[worse] ?? model;
    if (kind === "spill_bytes")
      return among(this.models[worse].instructionsWhere((item) => item.synthetic === "spill"), worse);
    if (kind === "occupancy" && kernel.peak_offset !== null)
      return among([this.models[worse].rowOfOffset(kernel.peak_offset)], worse);
    const loop = this.loopOf(change);
    const atLine = model.instructionsWhere((item) => isSameLine(item.source, source));
    if (loop === undefined && kind === "time" && atLine.length) return among(atLine, side);
    const rows = loop === undefined ? [...this.rows.keys()].filter((row) => this.differs(row)) : this.rowsOfLoop(loop, side);
    const inside = rows.filter((row) => this.instructionAt(row, side));
    const first = inside.find((row) => this.differs(row)) ?? inside[0] ?? rows[0];
    return { rows, first, loop: model.kernel.loops[loop] };
  }
}
