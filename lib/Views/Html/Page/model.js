// One kernel as four lists of rows, and which rows are related to which.

import { hex } from "./format.js";

export const STAGES = ["source", "ir", "ptx", "sass"];

const keyOf = (source) => (source ? `${source.file}:${source.line}` : null);
const framesOf = (item) =>
  [item.source, ...(item.inlined_at ?? [])].filter(Boolean);

/** Every line of each file that the kernel refers to, under a heading. */
function sourceRows(kernel, sources) {
  const items = [kernel, ...kernel.instructions, ...kernel.ir, ...kernel.findings];
  const frames = items.flatMap(framesOf);
  const used = new Set(frames.map(keyOf));
  const texts = new Map(sources.map(({ path, text }) => [path, text]));
  return [...new Set(frames.map((frame) => frame.file))].flatMap((file) => {
    if (!texts.has(file)) return [];
    const lines = texts.get(file).replace(/\n$/, "").split(/\r?\n/);
    const rows = lines.map((text, index) => {
      const key = keyOf({ file, line: index + 1 });
      const shown = text.replaceAll("\t", "    ");
      return { key, label: `${index + 1}`, text: shown, dim: !used.has(key) };
    });
    return [{ key: file, label: "", text: file, isHeading: true }, ...rows];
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
    this.rows = {
      source: sourceRows(kernel, sources),
      ir: stageRows(kernel.ir),
      ptx: stageRows(kernel.ptx),
      sass: kernel.instructions.map((item) => ({
        key: `0x${item.offset.toString(16)}`,
        label: hex(item.offset),
        text: item.text,
        dim: item.cold || item.synthetic === "padding",
        item,
      })),
    };
    this.indices = {};
    for (const stage of STAGES)
      this.indices[stage] = new Map(this.rows[stage].map((r, i) => [r.key, i]));
    this.nests = kernel.loops.map((_, loop) => nestOf(kernel, loop));
    this.markFindings();
    this.markHeat();
  }

  rowOfSource(source) {
    return this.indices.source.get(keyOf(source));
  }

  rowOfOffset(offset) {
    return this.indices.sass.get(`0x${offset.toString(16)}`);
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
        item.passes.some((pass) => culprits.includes(pass)),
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

  /** Gives each row its share of the samples, or else of the executions. */
  markHeat() {
    const total = this.kernel.profile?.total;
    const unit = total?.samples ? "samples" : "executions";
    this.hasHeat = total?.[unit] > 0;
    if (!this.hasHeat) return;
    for (const row of this.rows.sass) {
      const { profile, source, ir_line, ptx_line } = row.item;
      const related = [
        row,
        this.rows.source[this.rowOfSource(source)],
        this.rows.ir[this.indices.ir.get(`${ir_line}`)],
        this.rows.ptx[this.indices.ptx.get(`${ptx_line}`)],
      ];
      for (const each of related.filter(Boolean))
        each.heat = (each.heat ?? 0) + (profile?.[unit] ?? 0) / total[unit];
    }
  }

  /** The rows of each stage that these items came from. */
  ancestors(items, lit = {}) {
    for (const stage of STAGES) lit[stage] ??= new Set();
    for (const item of items) {
      for (const frame of framesOf(item)) lit.source.add(this.rowOfSource(frame));
      const ptx = this.indices.ptx.get(`${item.ptx_line}`);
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
      ptx: (other) => other.ptx_line === item.line,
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
    return lit;
  }
}
