// The cards that explain a choice: a finding, or a line of one stage.

import { bars, entriesOf } from "./charts.js";
import { badge, card, h, link, table, terms } from "./dom.js";
import { counted, culprit, figure, hex, percent, place, spaced } from "./format.js";
import { accessCard } from "./lanes.js";
import { culpritsOf } from "./model.js";
import { runCard } from "./run.js";
import { timelineCard } from "./timeline.js";

const MOST_LINKS = 12;

export function findingSummary(finding) {
  return [
    h(
      "span.headline",
      {},
      badge(finding.severity, finding.kind),
      h("span.faint", {}, place(finding.source)),
      finding.profile && h("b.share", {}, percent(finding.profile.share)),
    ),
    h("span.message", {}, finding.message),
    h("span.faint", {}, `${culprit(finding.origin)}, ${finding.origin.confidence}`),
  ];
}

function experimentEntry(experiment) {
  const { change, removed, outcome, proof, before, after, result, command } = experiment;
  const changed = Object.keys(before).filter(
    (key) => before[key] !== null && after[key] !== null && before[key] !== after[key],
  );
  const verdict = removed ? "removed it" : outcome === "ran" ? "still there" : outcome;
  return h(
    "details.experiment",
    { open: proof ? "" : null },
    h(
      "summary",
      {},
      h("b", {}, change),
      badge(removed ? "good" : "note", verdict),
      proof && badge("good", "proof"),
    ),
    h("p", {}, result),
    changed.length > 0 &&
      table(
        ["", "before", "after"],
        changed.map((key) => [spaced(key), before[key], after[key]]),
      ),
    command && h("pre", {}, command),
  );
}

function findingCard(finding, model, go) {
  const { origin, fix } = finding;
  const evidence = model.evidenceOf(finding);
  const toSource = (source) => link(() => go.source(source), place(source));
  const passes = (names, between) =>
    names.map((pass, at) => [at > 0 && between, link(() => go.pass(pass), pass)]);
  const author = origin.pass ? link(() => go.pass(origin.pass), culprit(origin)) : culprit(origin);
  return card(
    ".wide.finding",
    [badge(finding.severity, finding.severity), " ", finding.kind],
    h("p.lead", {}, finding.message),
    terms([
      ["cause", [h("b", {}, author), badge("note", origin.confidence), " ", origin.reason]],
      ["chain", origin.chain.length > 1 && passes(origin.chain, " \u2192 ")],
      ["needs", origin.enablers.length > 0 && passes(origin.enablers, ", ")],
      ["measured", finding.profile?.summary],
      [
        "fix",
        fix.text && [
          fix.text,
          fix.verified && badge("good", "compiled and checked"),
          fix.withdrawn && badge("warning", "withdrawn after timing"),
          [fix.result, fix.caveat].map((text) => text && h("div.faint", {}, text)),
        ],
      ],
      ["timed", finding.timing?.summary],
      [
        "evidence",
        h(
          "span.evidence",
          {},
          [finding.source, ...finding.also_at].filter(Boolean).map(toSource),
          evidence.slice(0, MOST_LINKS).map((row) =>
            link(() => go.line("sass", row), hex(model.kernel.instructions[row].offset)),
          ),
          evidence.length > MOST_LINKS && `and ${evidence.length - MOST_LINKS} more`,
        ),
      ],
    ]),
  );
}

/** The cards of the instruction that best stands for `rows`. */
function exampleCards(rows, culprits, model, go, item) {
  const { kernel } = model;
  const example = kernel.instructions[model.exampleOf(rows, culprits)];
  const subject = item ?? example;
  return [
    example && accessCard(example),
    subject &&
      timelineCard(kernel, subject, {
        title: subject.opcode ? `History of ${hex(subject.offset)}` : "History",
        culprits,
        pickPass: go.pass,
      }),
  ];
}

export function findingCards(finding, model, go) {
  return [
    findingCard(finding, model, go),
    finding.experiments.length > 0 &&
      card(".experiments", "Experiments", finding.experiments.map(experimentEntry)),
    exampleCards(model.evidenceOf(finding), culpritsOf([finding]), model, go),
    runCard(finding.origin),
  ];
}

function measuredCard(items, total) {
  const counts = items.map((item) => item.profile).filter(Boolean);
  if (!counts.length) return null;
  const sum = (key) => counts.reduce((all, one) => all + one[key], 0);
  const stalls = Object.create(null);
  for (const [reason, samples] of counts.flatMap((one) => Object.entries(one.stalls)))
    stalls[reason] = (stalls[reason] ?? 0) + samples;
  const nonzero = (key) => sum(key) > 0 && figure(sum(key));
  return card(
    ".measured",
    "Measured",
    terms([
      ["executions", figure(sum("executions"))],
      [
        "stall samples",
        total?.samples > 0 &&
          `${figure(sum("samples"))} (${percent(sum("samples") / total.samples)})`,
      ],
      ["excess sectors", nonzero("excess_sectors")],
      ["excess wavefronts", nonzero("excess_wavefronts")],
    ]),
    bars(entriesOf(stalls)),
  );
}

/** The cards for some instructions; `item` is the chosen line, if it has one. */
export function selectionCards(title, rows, item, model, go) {
  const { kernel } = model;
  const items = rows.map((row) => kernel.instructions[row]);
  const findings = [...new Set(rows.flatMap((r) => model.rows.sass[r].findings ?? []))];
  const loop = kernel.loops[item?.loop];
  const toSource = (source) => [link(() => go.source(source), place(source)), " "];
  const toOffset = (offset) => [
    link(() => go.line("sass", model.rowOfOffset(offset)), hex(offset)),
    " ",
  ];
  return [
    card(
      ".selection",
      title,
      item && h("code", {}, item.text.trim()),
      terms([
        ["SASS", !item?.opcode && counted(rows.length, "instruction")],
        ["source", item?.source && toSource(item.source)],
        ["inlined at", item?.inlined_at?.length > 0 && item.inlined_at.map(toSource)],
        ["made by ptxas", item?.synthetic],
        ["loop", loop && link(() => go.loop(item.loop), place(loop.source) || hex(loop.header))],
        ["goes to", Number.isInteger(item?.target) && toOffset(item.target)],
        ["waits for", item?.waits_for?.length > 0 && item.waits_for.map(toOffset)],
        ["live registers", item?.live_registers],
        ["path", item?.cold && "cold"],
      ]),
      findings.map((finding) =>
        h("button.entry", { onclick: () => go.finding(finding) }, findingSummary(finding)),
      ),
    ),
    exampleCards(rows, culpritsOf(findings), model, go, item),
    measuredCard(items, kernel.profile?.total),
  ];
}
