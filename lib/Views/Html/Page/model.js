// One kernel as four lists of rows, and which rows are related to which.

import { baseName, hex, place } from "./format.js";

export const STAGES = ["source", "ir", "ptx", "sass"];

const keyOf = (source) => (source ? `${source.file}:${source.line}` : null);
const framesOf = (item) =>
  [item.source, ...(item.inlined_at ?? [])].filter(Boolean);

const offsetKey = (offset) => `0x${hex(offset)}`;

/** Whether a link's FILE:LINE means `source`. FILE may leave out folders. */
function isPlace(text, source) {
  const [, file, line] = text.match(/^(.+?):(\d+)(?::\d+)?$/) ?? [];
  return source.line === Number(line) && (source.file === file || source.file.endsWith(`/${file}`));
}

export const hasCodeAt = (kernel, text) =>
  kernel.instructions.some((item) => framesOf(item).some((frame) => isPlace(text, frame)));

/** The lines of a source file, or null if the report lacks its text. */
export const linesOfFile = (sources, file) =>
  sources.find(({ path }) => path === file)?.text.replace(/\n$/, "").split(/\r?\n/) ?? null;

/**
 * Every line of each file that the kernel refers to, under a heading. A file
 * with no text still gets the lines that are named, so that they can be chosen.
 */
function sourceRows(kernel, findings, sources) {
  const edits = findings.flatMap(({ fix }) => fix.edits);
  const items = [kernel, kernel.instructions, kernel.ir, kernel.ptx, kernel.loops, findings, edits].flat();
  const files = Map.groupBy(items.flatMap(framesOf), (frame) => frame.file);
  return [...files].flatMap(([file, frames]) => {
    const used = new Set(frames.map((frame) => frame.line));
    const lines = linesOfFile(sources, file);
    const numbers = lines?.map((_, index) => index + 1) ?? [...used].sort((a, b) => a - b);
    const rows = numbers.map((line) => ({
      key: keyOf({ file, line }),
      source: { file, line },
      label: `${line}`,
      text: lines?.[line - 1].replaceAll("\t", "    ") ?? "",
      dim: !used.has(line),
    }));
    const text = baseName(file) + (lines ? "" : " (no text)");
    return [{ key: file, label: "", text, isHeading: true }, ...rows];
  });
}

const stageRows = (lines) =>
  lines.map((item) => ({
    key: `${item.line}`,
    label: `${item.line}`,
    text: item.text.replace(/[ \t]*\t[ \t]*/g, " ").trimEnd(),
    item,
  }));

export const culpritsOf = (findings) =>
  findings.flatMap(({ origin }) => [origin.pass, ...origin.chain]);

/** The steps that led to `latest`, oldest first. */
export function historyOf(kernel, latest) {
  const steps = new Set();
  for (let step = kernel.steps[latest]; step && !steps.has(step); ) {
    steps.add(step);
    step = kernel.steps[step.previous];
  }
  return [...steps].reverse();
}

/** A loop's index, and those of the loops around it. */
export function nestOf(kernel, loop) {
  const nest = [];
  for (let at = loop; kernel.loops[at] && !nest.includes(at); ) {
    nest.push(at);
    at = kernel.loops[at].parent;
  }
  return nest;
}

export class KernelModel {
  constructor(kernel, sources) {
    this.kernel = kernel;
    this.sources = sources;
    this.findings = [...kernel.findings, ...kernel.silenced];
    this.rows = {
      source: sourceRows(kernel, this.findings, sources),
      ir: stageRows(kernel.ir),
      ptx: stageRows(kernel.ptx),
      sass: kernel.instructions.map((item) => ({
        key: offsetKey(item.offset),
        label: hex(item.offset),
        text: item.text,
        dim: item.cold || item.synthetic === "padding",
        item,
      })),
    };
    this.indices = {};
    for (const stage of STAGES)
      this.indices[stage] = new Map(this.rows[stage].map((r, i) => [r.key, i]));
    this.lastPtxOfIr = new Map(kernel.ptx.map(({ ir_line, line }) => [ir_line, line]));
    this.nests = kernel.loops.map((_, loop) => nestOf(kernel, loop));
    this.markFindings();
    this.markHeat();
  }

  rowOfSource(source) {
    return this.indices.source.get(keyOf(source));
  }

  rowOfOffset(offset) {
    return this.indices.sass.get(offsetKey(offset));
  }

  /** The row that a link's value means, which may be written as the page prints it. */
  rowOfLink(stage, value) {
    if (stage === "sass") return this.rowOfOffset(Number(value.replace(/^(0x)?/i, "0x")));
    const exact = this.indices[stage].get(value);
    if (exact !== undefined || stage !== "source") return exact;
    const row = this.rows.source.findIndex(({ source }) => source && isPlace(value, source));
    return row < 0 ? undefined : row;
  }

  /** A link is shared, so it names a file's folders only if it must. */
  linkOf(stage, row) {
    const { key, source } = this.rows[stage][row];
    return source && this.rowOfLink(stage, place(source)) === row ? place(source) : key;
  }

  /** A spill has no passes of its own, but those of the value that it spills. */
  passesOf(item) {
    return item.passes.length ? item.passes : historyOf(this.kernel, item.history).map((step) => step.pass);
  }

  /** A spill only borrows its neighbour's line, so that of its value comes first. */
  ptxLineOf({ synthetic, ir_line, ptx_line }) {
    return (synthetic === "spill" && ir_line && this.lastPtxOfIr.get(ir_line)) || ptx_line;
  }

  /** The rows of each stage that gave SASS. */
  compiledRows() {
    return (this.compiled ??= this.relativesOfInstructions([...this.rows.sass.keys()]));
  }

  evidenceOf(finding) {
    const rows = finding.offsets.map((offset) => this.rowOfOffset(offset));
    return rows.filter((row) => row !== undefined);
  }

  /** The row that best stands for `rows`: the most wasteful, then the hottest. */
  exampleOf(rows, culprits = []) {
    const merits = (row) => {
      const { item, heat } = this.rows.sass[row];
      return [
        item.access?.actual ? item.access.actual / item.access.ideal : 0,
        this.nests[item.loop]?.length ?? 0,
        culprits.length > 0 && this.passesOf(item).some((pass) => culprits.includes(pass)),
        item.history !== null,
        heat ?? 0,
      ];
    };
    const isBetter = (a, b) => a.map((merit, at) => merit - b[at]).find(Boolean) > 0;
    return rows.reduce((best, row) => (isBetter(merits(row), merits(best)) ? row : best), rows[0]);
  }

  instructionsWhere(test) {
    const { instructions } = this.kernel;
    return [...instructions.keys()].filter((row) => test(instructions[row]));
  }

  instructionsInLoop(loop) {
    return this.instructionsWhere((i) => this.nests[i.loop]?.includes(loop));
  }

  markFindings() {
    for (const finding of this.kernel.findings) {
      const rows = this.evidenceOf(finding).map((row) => this.rows.sass[row]);
      rows.push(this.rows.source[this.rowOfSource(finding.source)]);
      for (const row of rows.filter(Boolean)) {
        (row.findings ??= []).push(finding);
        if (row.severity !== "warning") row.severity = finding.severity;
      }
    }
  }

  /** Gives each row its share of the samples, the executions or the estimate. */
  markHeat() {
    const { profile, estimate } = this.kernel;
    const unit = profile?.total?.samples ? "samples" : "executions";
    const isMeasured = profile?.total?.[unit] > 0;
    const total = isMeasured ? profile.total[unit] : estimate?.us;
    this.heatMeaning = total > 0 ? `share of ${isMeasured ? `the profile's ${unit}` : "the estimated time"}` : null;
    if (!this.heatMeaning) return;
    for (const row of this.rows.sass) {
      const { item } = row;
      const related = [row, this.rows.source[this.rowOfSource(item.source)]];
      // An estimate is too rough to be worth its column in every pane.
      if (isMeasured)
        related.push(
          this.rows.ir[this.indices.ir.get(`${item.ir_line}`)],
          this.rows.ptx[this.indices.ptx.get(`${this.ptxLineOf(item)}`)],
        );
      const share = ((isMeasured ? item.profile?.[unit] : item.estimated_us) ?? 0) / total;
      for (const each of related.filter(Boolean)) each.heat = (each.heat ?? 0) + share;
    }
  }

  /** The rows of each stage that these items came from. */
  ancestors(items, lit = {}) {
    for (const stage of STAGES) lit[stage] ??= new Set();
    for (const item of items) {
      for (const frame of framesOf(item)) lit.source.add(this.rowOfSource(frame));
      const ptx = this.indices.ptx.get(`${this.ptxLineOf(item)}`);
      lit.ir.add(this.indices.ir.get(`${item.ir_line ?? this.rows.ptx[ptx]?.item.ir_line}`));
      lit.ptx.add(ptx);
    }
    for (const stage of STAGES) lit[stage].delete(undefined);
    return lit;
  }

  relativesOfInstructions(rows) {
    const items = rows.map((row) => this.kernel.instructions[row]);
    return this.ancestors(items, { sass: new Set(rows) });
  }

  /** What one row came from, and all that came from it. */
  relatives(stage, index) {
    const { key, item } = this.rows[stage][index];
    const descends = {
      source: (other) => framesOf(other).some((frame) => keyOf(frame) === key),
      ir: (other) => other.ir_line === item.line,
      ptx: (other) => this.ptxLineOf(other) === item.line,
    }[stage];
    const lit = this.ancestors(item ? [item] : []);
    lit[stage].add(index);
    for (const later of STAGES.slice(STAGES.indexOf(stage) + 1))
      this.rows[later].forEach((row, at) => {
        if (descends(row.item)) lit[later].add(at);
      });
    // Only SASS knows the calls that it was inlined through.
    if (stage === "source") {
      const { ir, ptx } = this.relativesOfInstructions([...lit.sass]);
      lit.ir = new Set([...lit.ir, ...ir]);
      lit.ptx = new Set([...lit.ptx, ...ptx]);
    }
    // The PTX in a binary may have no place of its own.
    if (!lit.source.size) lit.source = this.relativesOfInstructions([...lit.sass]).source;
    return lit;
  }
}
