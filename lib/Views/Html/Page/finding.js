// The cards that explain a finding: its cause, proof, fix and evidence.

import { badge, card, h, link, table, terms } from "./dom.js";
import { fixCard } from "./fix.js";
import { culprit, hex, percent, place, spaced } from "./format.js";
import { accessCard } from "./lanes.js";
import { culpritsOf } from "./model.js";
import { runCard } from "./run.js";
import { timelineCard } from "./timeline.js";

const MOST_LINKS = 8;

function silenceOf(finding, kernel) {
  if (!kernel.silenced.includes(finding)) return null;
  return `silenced by ${finding.silenced_by === "settings" ? "the settings" : "a comment"}`;
}

function nvccText({ in_nvcc }) {
  if (typeof in_nvcc !== "boolean") return null;
  return in_nvcc ? "nvcc's code has it too" : "nvcc's code does not have it";
}

export const originSummary = (origin) =>
  origin && h("span.faint", {}, `${culprit(origin)}, ${origin.confidence}`);

export function findingSummary(finding, kernel) {
  const silence = silenceOf(finding, kernel);
  return [
    h(
      "span.headline",
      {},
      badge(silence ? "note" : finding.severity, finding.kind),
      h("span.faint", {}, place(finding.source)),
      finding.profile && h("b.share", {}, percent(finding.profile.share)),
    ),
    h("span.message", {}, finding.message),
    originSummary(finding.origin),
    silence && h("span.faint", {}, silence),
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

export const experimentsCard = (experiments) =>
  experiments.length > 0 && card(".experiments", "Experiments", experiments.map(experimentEntry));

/** The terms for a cause and its proof. `toPass(pass)` gives a link's action, if it has one. */
export function causeTerms(origin, experiments, toPass = () => null) {
  if (!origin) return [];
  const passes = (names, between) => names.map((pass, at) => [at > 0 && between, link(toPass(pass), pass)]);
  const author = link(origin.pass && toPass(origin.pass), culprit(origin));
  const proof = experiments.find((experiment) => experiment.proof);
  return [
    ["cause", [h("b", {}, author), badge("note", origin.confidence), " ", origin.reason]],
    ["chain", origin.chain.length > 1 && passes(origin.chain, " \u2192 ")],
    ["needs", origin.enablers.length > 0 && passes(origin.enablers, ", ")],
    ["proof", proof && [proof.change, proof.price || proof.result].filter(Boolean).join(": ")],
  ];
}

/** What else is known of a finding, and links to its places and instructions. */
export function evidenceTerms(finding, model, go) {
  const evidence = model.evidenceOf(finding);
  const toSource = (source) => link(() => go.source(source), place(source));
  const toRow = (row) => link(() => go.line("sass", row), model.rows.sass[row].label);
  return [
    ["nvcc", nvccText(finding)],
    ["measured", finding.profile?.summary],
    ["timed", finding.timing?.summary],
    [
      "evidence",
      h(
        "span.evidence",
        {},
        [finding.source, ...finding.also_at].filter(Boolean).map(toSource),
        evidence.slice(0, MOST_LINKS).map(toRow),
        evidence.length > MOST_LINKS && `and ${evidence.length - MOST_LINKS} more`,
      ),
    ],
  ];
}

/** The cards of the instruction that best stands for `rows`. */
export function exampleCards(rows, culprits, model, go, item) {
  const { kernel } = model;
  const example = kernel.instructions[model.exampleOf(rows, culprits)];
  const subject = item ?? example;
  return [
    example && accessCard(example),
    subject &&
      timelineCard(kernel, subject, {
        where: subject.opcode && hex(subject.offset),
        culprits,
        pickPass: go.pass,
      }),
  ];
}

export function findingCards(finding, model, go) {
  const { severity, kind, message, origin, experiments, fix } = finding;
  const silence = silenceOf(finding, model.kernel);
  // A pass that missed its chance, or worked on machine code, touched no instruction.
  const toPass = (pass) =>
    model.kernel.instructions.some((item) => model.passesOf(item).includes(pass)) && (() => go.pass(pass));
  return [
    card(
      ".wide.finding",
      [badge(severity, severity), " ", kind, silence && `, ${silence}`],
      h("p.lead", {}, message),
      terms([...causeTerms(origin, experiments, toPass), ...evidenceTerms(finding, model, go)]),
    ),
    fixCard(fix, model.sources, go),
    exampleCards(model.evidenceOf(finding), culpritsOf([finding]), model, go),
    experimentsCard(experiments),
    runCard(origin),
  ];
}
