// The page of one report: it tells each part about the choice.

import { resolveChoice } from "./choices.js";
import { mountFrame, stat } from "./chrome.js";
import { badge, h, show } from "./dom.js";
import { EntryList } from "./entries.js";
import { findingSummary } from "./finding.js";
import { follow } from "./follow.js";
import { duration, occupancyShare, percent, shortName } from "./format.js";
import { failureBanner, failuresOf, runCards } from "./inputs.js";
import { KernelList } from "./kernels.js";
import { culpritsOf, KernelModel, STAGES } from "./model.js";
import { kernelCards } from "./overview.js";
import { Page } from "./page.js";
import { profileCards } from "./profile.js";
import { PaneRow } from "./row.js";
import { STAGE_TITLES, StagePane } from "./stage.js";
import { Track } from "./track.js";

const warningsOf = (kernel) => kernel.findings.filter((f) => f.severity === "warning");

function kernelHeading(kernel, file) {
  const occupancy = occupancyShare(kernel);
  const measured = kernel.timing?.us || kernel.profile?.microseconds;
  const time = measured || kernel.estimate?.us;
  const limit = kernel.profile?.limit ?? kernel.estimate?.limit ?? kernel.schedule?.limit;
  return [
    h("h1", { title: kernel.demangled }, shortName(kernel)),
    file && h("span.file", { title: kernel.input }, file),
    stat("", kernel.arch),
    stat("registers", kernel.registers),
    stat("occupancy", occupancy === null ? null : percent(occupancy)),
    stat("B spilled", kernel.spill_bytes || null),
    stat(measured ? "measured" : "estimated", time ? duration(time) : null),
    stat(`limit, ${kernel.profile?.limit ? "measured" : "predicted"}`, limit),
    stat("B stack", kernel.stack_bytes || null),
    stat("B shared", kernel.shared_bytes || null),
  ];
}

export class ReportPage extends Page {
  constructor(report) {
    super(report.kernels);
    this.report = report;
    this.go = {
      line: (stage, row, how) => this.choose({ [stage]: this.model.linkOf(stage, row) }, how),
      source: ({ file, line }) => this.choose({ source: `${file}:${line}` }),
      finding: (finding) => this.choose({ finding: this.model.findings.indexOf(finding) + 1 }),
      loop: (loop) => this.choose({ loop: loop + 1 }),
      pass: (pass) => this.choose({ pass }),
      to: (choice) => this.choose(choice),
    };
    this.mount();
    this.start(Math.max(0, report.kernels.findIndex((kernel) => warningsOf(kernel).length)));
  }

  mount() {
    const { kernels } = this.report;
    this.track = new Track((row) => this.go.line("sass", row));
    const panes = STAGES.map(
      (stage) =>
        new StagePane(
          stage,
          (row, how) => this.go.line(stage, row, how),
          (range) => stage === "sass" && this.track.frame(range),
        ),
    );
    const [source, ir, ptx, sass] = panes;
    this.panes = { source, ir, ptx, sass };
    this.row = new PaneRow(panes, [source, sass, ir, ptx], sass);
    this.kernels = new KernelList(
      kernels,
      (index) => {
        const count = warningsOf(kernels[index]).length;
        return count > 0 && badge("warning", `${count}`);
      },
      (index, how) => this.chooseKernel(index, how),
    );
    this.entries = new EntryList("Findings", (index, how) => this.choose({ finding: index + 1 }, how));
    this.heading = h("div.title");
    const banner = failureBanner([this.report], () => this.chooseTab("run"));
    mountFrame(this, [banner, this.track.element], [
      [["ArrowLeft", "ArrowRight", "h", "l"], "follow the line to another stage", (i) => this.stepPane(i % 2 ? 1 : -1)],
      [["p", "n"], "previous, next finding", (i) => this.entries.step(i ? 1 : -1)],
    ]);
  }

  openKernel(index) {
    const kernel = this.report.kernels[index];
    this.model = new KernelModel(kernel, this.report.sources);
    this.kernels.mark(index);
    show(this.heading, kernelHeading(kernel, this.kernels.files.get(kernel)));
    this.entries.open(
      this.model.findings.map((finding) => findingSummary(finding, kernel)),
      kernel.not_analysed ?? "No findings in this kernel.",
    );
    this.track.open(this.model);
    for (const pane of this.row.panes) pane.open(this.model);
    this.row.arrange();
    this.panes.source.reveal(this.model.rowOfSource(kernel.source));
  }

  firstChoice() {
    const { findings } = this.model.kernel;
    const index = findings.findIndex((finding) => finding.severity === "warning");
    if (index >= 0) return { finding: index + 1 };
    const isQuiet = !this.report.kernels.some((kernel) => warningsOf(kernel).length);
    return isQuiet && failuresOf(this.report).length ? { tab: "run" } : {};
  }

  resolve(field, value) {
    return resolveChoice(this.model, this.go, field, value);
  }

  display(found) {
    const { model } = this;
    const { lit = model.relativesOfInstructions([]), line, finding } = found ?? {};
    this.found = { lit, line };
    if (line) this.row.activate(this.panes[line.stage]);
    const chosen = line ?? { stage: "source", row: model.rowOfSource(finding?.source) };
    // Every pane scrolls to the relatives of one and the same instruction.
    const example = model.exampleOf([...lit.sass], culpritsOf(finding ? [finding] : []));
    const shown = model.relativesOfInstructions(example === undefined ? [] : [example]);
    for (const pane of this.row.panes) {
      const first = [...shown[pane.stage]].find((index) => lit[pane.stage].has(index));
      pane.light(lit[pane.stage], pane.stage === chosen.stage ? (chosen.row ?? null) : null, first);
    }
    this.track.light(lit.sass);
    this.entries.mark(finding && model.findings.indexOf(finding));
  }

  tabs(found) {
    const { model, go } = this;
    return {
      selection: found?.cards,
      kernel: () => kernelCards(model, go),
      profile: model.kernel.profile && (() => profileCards(model, go)),
      run: () => runCards(this.report),
    };
  }

  /** Follows the choice to the next stage on one side that has something of it. */
  stepPane(by) {
    const { row, model } = this;
    const { stage: start, chosen } = row.active;
    const at = row.panes.indexOf(row.active);
    const side = by > 0 ? row.panes.slice(at + 1) : row.panes.slice(0, at).reverse();
    const beyond = side.filter((pane) => pane.rows.length);
    row.focus();
    if (!beyond.length) return;
    // A pane that the reader folded is the last resort.
    beyond.sort((a, b) => row.isShut(a) - row.isShut(b));
    const from = chosen === null ? null : { stage: start, row: chosen };
    const stages = beyond.map((pane) => pane.stage);
    const next = follow(model, this.found.lit, from, stages, (stage) => this.panes[stage].target);
    if (!next) {
      row.activate(beyond[0]);
      if (from) this.notice.say(`Nothing in ${beyond[0].title} is known to belong to this line.`);
      return;
    }
    this.go.line(next.stage, next.row);
    if (!next.detour) return;
    const [own, other] = [chosen, next.detour.row].map((each) => model.rows[start][each].label);
    const why = next.detour.isUser ? "which uses its result" : "the nearest that has some";
    const name = own ? `${STAGE_TITLES[start]} line ${own}` : "A file's name";
    this.notice.say(`${name} has no code of its own. This is from line ${other}, ${why}.`);
  }
}
