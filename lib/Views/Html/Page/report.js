// The page of one report: it holds the choice, and tells each part about it.

import { readAddress, writeAddress } from "./address.js";
import { KernelList, mountFrame, splitter, stat } from "./chrome.js";
import { findingCards, findingSummary, selectionCards } from "./details.js";
import { badge, h, show } from "./dom.js";
import { figure, hex, occupancyShare, percent, place, shortName } from "./format.js";
import { culpritsOf, KernelModel, STAGES } from "./model.js";
import { kernelCards, profileCards, runCards } from "./overview.js";
import { Pane } from "./panes.js";
import { Track } from "./track.js";

const warningsOf = (kernel) => kernel.findings.filter((f) => f.severity === "warning");

function kernelHeading(kernel) {
  const occupancy = occupancyShare(kernel);
  const estimate = kernel.timing?.us ? null : kernel.estimate;
  const limit = kernel.profile?.limit ?? kernel.estimate?.limit ?? kernel.schedule?.limit;
  return [
    h("h1", { title: kernel.demangled }, shortName(kernel)),
    stat("", kernel.arch),
    stat("registers", kernel.registers),
    stat("occupancy", occupancy === null ? null : percent(occupancy)),
    stat("B spilled", kernel.spill_bytes || null),
    stat("B stack", kernel.stack_bytes || null),
    stat("B shared", kernel.shared_bytes || null),
    stat("\u00b5s, measured", kernel.timing?.us ? figure(kernel.timing.us) : null),
    stat("\u00b5s, estimated", estimate ? figure(estimate.us) : null),
    stat(`limit, ${kernel.profile?.limit ? "measured" : "predicted"}`, limit),
  ];
}

export class ReportPage {
  constructor(report) {
    this.report = report;
    this.go = {
      line: (stage, row) => this.chooseLine(stage, row),
      source: (source) => this.chooseLine("source", this.model.rowOfSource(source)),
      finding: (finding) => this.chooseFinding(finding),
      group: (title, rows) => this.chooseGroup(title, rows),
      loop: (loop) => {
        const { source, header } = this.model.kernel.loops[loop];
        const title = `Loop at ${place(source) || hex(header)}`;
        this.chooseGroup(title, this.model.instructionsInLoop(loop));
      },
      pass: (pass) =>
        this.chooseGroup(
          `Touched by ${pass}`,
          this.model.instructionsWhere((item) => item.passes.includes(pass)),
        ),
    };
    this.mount();
    this.followAddress();
    addEventListener("hashchange", () => this.followAddress());
  }

  mount() {
    const { kernels } = this.report;
    this.track = new Track((row) => this.chooseLine("sass", row));
    this.panes = {};
    for (const stage of STAGES)
      this.panes[stage] = new Pane(
        stage,
        (row) => this.chooseLine(stage, row),
        (range) => stage === "sass" && this.track.frame(range),
      );
    this.active = this.panes.sass;
    this.kernels = new KernelList(
      kernels,
      (index) => {
        const count = warningsOf(kernels[index]).length;
        return count > 0 && badge("warning", `${count}`);
      },
      (index) => this.openKernel(index),
    );
    this.heading = h("div.title");
    this.findings = h("section.findings");
    this.tabs = h("div.tabs", { role: "tablist" });
    this.cards = h("div.cards", { role: "tabpanel" });
    this.finder = h("input", {
      type: "search",
      placeholder: "Find in pane",
      "aria-label": "Find in the active pane",
      onkeydown: (event) => event.key === "Enter" && this.findNext(),
    });
    const panes = Object.values(this.panes);
    const inspector = h("section.inspector", {}, this.tabs, this.cards);
    mountFrame({
      heading: this.heading,
      tools: [this.finder, h("span.toggles", {}, panes.map((pane) => pane.toggle))],
      kernels: this.kernels,
      side: this.findings,
      main: [
        this.track.element,
        h("div.panes", {}, panes.map((pane) => pane.element)),
        splitter(inspector),
        inspector,
      ],
      keys: [
        [["ArrowLeft", "ArrowRight", "h", "l"], "follow the line to another stage", (i) => this.stepPane(i % 2 ? 1 : -1)],
        [["Enter"], "scroll to the next lit lines", () => this.revealNext()],
        [["p", "n"], "previous, next finding", (i) => this.stepFinding(i ? 1 : -1)],
        [["f"], "find in the active pane", () => this.finder.select()],
        [["1", "2", "3", "4"], "show or hide a stage", (i) => panes[i].flip()],
        [["Escape"], "choose nothing", () => this.chooseNothing()],
      ],
      move: (key) => {
        const { chosen, list, stage } = this.active;
        const row = list.stepFrom(chosen ?? list.visible()[0] - 1, key);
        this.chooseLine(stage, row);
        return row !== null;
      },
    });
  }

  followAddress() {
    const { kernels } = this.report;
    const { index, fields } = readAddress(kernels);
    const firstWarned = kernels.findIndex((kernel) => warningsOf(kernel).length);
    this.openKernel(index ?? Math.max(0, firstWarned));
    if (fields.has("finding"))
      this.chooseFinding(this.allFindings[fields.get("finding") - 1]);
    for (const stage of STAGES)
      this.chooseLine(stage, this.model.indices[stage].get(fields.get(stage)));
  }

  openKernel(index) {
    const kernel = this.report.kernels[index];
    this.index = index;
    this.model = new KernelModel(kernel, this.report.sources);
    this.allFindings = [...kernel.findings, ...kernel.silenced];
    this.kernels.mark(index);
    show(this.heading, kernelHeading(kernel));
    this.track.open(this.model);
    for (const pane of Object.values(this.panes)) pane.open(this.model);
    this.activate(this.panes.sass);
    this.panes.source.list.reveal(this.model.rowOfSource(kernel.source) ?? 0);
    this.chooseNothing();
    this.chooseFinding(warningsOf(kernel)[0]);
  }

  activate(active) {
    this.active = active;
    for (const pane of Object.values(this.panes))
      pane.element.classList.toggle("active", pane === active);
  }

  /** Shows a choice everywhere. Only `lit` is required. */
  choose({ lit, stage, row, finding, cards, address }) {
    this.finding = finding;
    this.choiceCards = cards;
    // Every pane scrolls to the relatives of one and the same instruction.
    const example = this.model.exampleOf([...lit.sass], culpritsOf(finding ? [finding] : []));
    const shown = this.model.relativesOfInstructions(example === undefined ? [] : [example]);
    for (const pane of Object.values(this.panes)) {
      const first = [...shown[pane.stage]].find((index) => lit[pane.stage].has(index));
      pane.light(lit[pane.stage], pane.stage === stage ? row : null, first);
    }
    this.track.light(lit.sass);
    this.showFindings();
    this.showTab(cards ? "Selection" : "Kernel");
    writeAddress(this.report.kernels, this.index, address);
  }

  chooseNothing() {
    this.choose({ lit: this.model.relativesOfInstructions([]) });
  }

  chooseLine(stage, row) {
    const line = this.model.rows[stage][row];
    if (!line) return;
    const lit = this.model.relatives(stage, row);
    const title = `${stage} ${stage === "source" ? line.key.split("/").pop() : line.label}`;
    this.activate(this.panes[stage]);
    this.choose({
      lit,
      stage,
      row,
      cards: () => selectionCards(title, [...lit.sass], line.item, this.model, this.go),
      address: { [stage]: line.key },
    });
  }

  chooseGroup(title, rows) {
    this.choose({
      lit: this.model.relativesOfInstructions(rows),
      cards: () => selectionCards(title, rows, null, this.model, this.go),
    });
  }

  chooseFinding(finding) {
    if (!finding) return;
    const lit = this.model.relativesOfInstructions(this.model.evidenceOf(finding));
    const row = this.model.rowOfSource(finding.source);
    this.choose({
      lit,
      stage: row === undefined ? null : "source",
      row,
      finding,
      cards: () => findingCards(finding, this.model, this.go),
      address: { finding: this.allFindings.indexOf(finding) + 1 },
    });
  }

  showFindings() {
    const { silenced, not_analysed } = this.model.kernel;
    const entries = this.allFindings.map((finding) =>
      h(
        finding === this.finding ? "button.entry.chosen" : "button.entry",
        { onclick: () => this.chooseFinding(finding) },
        findingSummary(finding),
        silenced.includes(finding) && h("span.faint", {}, "silenced in the source"),
      ),
    );
    const none = h("p.faint", {}, not_analysed ?? "No findings.");
    show(this.findings, h("h2", {}, "Findings"), entries.length ? entries : none);
    this.findings.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  showTab(shown) {
    const { model, go } = this;
    const tabs = {
      Selection: this.choiceCards,
      Kernel: () => kernelCards(model, go),
      Profile: model.kernel.profile && (() => profileCards(model, go)),
      Run: () => runCards(this.report),
    };
    const buttons = Object.entries(tabs).map(([name, cards]) =>
      h(
        "button",
        {
          role: "tab",
          "aria-selected": name === shown,
          disabled: cards ? null : "",
          onclick: () => this.showTab(name),
        },
        name,
      ),
    );
    show(this.tabs, buttons);
    show(this.cards, tabs[shown]()).scrollTo(0, 0);
  }

  stepPane(by) {
    const shown = Object.values(this.panes).filter((pane) => pane.isShown);
    const next = shown[shown.indexOf(this.active) + by];
    if (!next) return;
    this.activate(next);
    this.chooseLine(next.stage, next.nextLit(next.list.visible()[0] - 1));
  }

  stepFinding(by) {
    this.chooseFinding(this.allFindings[this.allFindings.indexOf(this.finding) + by]);
  }

  revealNext() {
    for (const pane of Object.values(this.panes))
      if (pane.lit.size) pane.list.reveal(pane.nextLit(pane.list.visible()[1]));
  }

  findNext() {
    this.chooseLine(this.active.stage, this.active.find(this.finder.value));
  }
}
