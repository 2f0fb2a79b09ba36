// What each field of a link chooses in a kernel of a report.

import { findingCards } from "./finding.js";
import { selectionCards } from "./details.js";
import { hex, operationOf, place } from "./format.js";
import { STAGES } from "./model.js";

function lineChoice(model, go, stage, value) {
  const row = model.rowOfLink(stage, value);
  if (row === undefined) return null;
  const lit = model.relatives(stage, row);
  const link = model.linkOf(stage, row);
  return {
    fields: { [stage]: link },
    lit,
    line: { stage, row },
    cards: () => selectionCards(`${stage} ${link}`, [...lit.sass], { stage, row }, model, go),
  };
}

function findingChoice(model, go, value) {
  const index = value - 1;
  const finding = model.findings[index];
  if (!finding) return null;
  return {
    fields: { finding: index + 1 },
    lit: model.relativesOfInstructions(model.evidenceOf(finding)),
    finding,
    cards: () => findingCards(finding, model, go),
  };
}

/** The title and the instructions of each kind of group. */
const GROUPS = {
  loop: (model, value) => {
    const loop = model.kernel.loops[value - 1];
    return loop && [`Loop at ${place(loop.source) || hex(loop.header)}`, model.instructionsInLoop(value - 1)];
  },
  pass: (model, pass) => [`Touched by ${pass}`, model.instructionsWhere((i) => model.passesOf(i).includes(pass))],
  opcode: (model, name) => [name, model.instructionsWhere((i) => operationOf(i) === name)],
  ptxas: (model, why) => [`Made by ptxas: ${why}`, model.instructionsWhere((i) => i.synthetic === why)],
};

/**
 * The `fields` that name a choice, the rows that are `lit` in each stage, its
 * `cards`, and its `line` or `finding`. Null if the kernel has no such thing.
 */
export function resolveChoice(model, go, field, value) {
  if (STAGES.includes(field)) return lineChoice(model, go, field, value);
  if (field === "finding") return findingChoice(model, go, value);
  const [title, rows] = (Object.hasOwn(GROUPS, field) && GROUPS[field](model, value)) || [];
  if (!rows?.length) return null;
  return {
    fields: { [field]: value },
    lit: model.relativesOfInstructions(rows),
    cards: () => selectionCards(title, rows, null, model, go),
  };
}
