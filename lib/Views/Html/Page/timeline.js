// An instruction's history: each pass that touched it, and its text after.

import { card, h, link } from "./dom.js";
import { historyOf } from "./model.js";

const VERBS = {
  create: "created",
  clone: "copied",
  edit: "edited",
  move: "moved",
  replace: "merged into it",
  affect: "affected",
  touch: "changed",
};

export const pastTense = (verb) => (Object.hasOwn(VERBS, verb) ? VERBS[verb] : verb);

/** The text of a step, with the words that the one before lacked marked. */
function changedText(text, before) {
  const words = (line) => line.trim().split(/([\s,()[\]]+)/);
  const old = new Set(words(before ?? text));
  return words(text).map((word, at) =>
    at % 2 || old.has(word) ? word : h("mark", {}, word),
  );
}

/**
 * `where` names the instruction. `culprits` are the passes to stress, and
 * `pickPass`, if given, follows one.
 */
export function timelineCard(kernel, item, { where, culprits = [], pickPass }) {
  const steps = historyOf(kernel, item.history);
  if (!steps.length)
    steps.push(...(item.passes ?? []).map((pass) => ({ pass, verb: "touch" })));
  if (!steps.length) return null;
  let before = null;
  const entries = steps.map(({ pass, phase, verb, detail, text }) => {
    const isNew = text && text !== before;
    const code = isNew && h("code", {}, changedText(text, before));
    before = text || before;
    return h(
      culprits.includes(pass) ? "li.culprit" : "li",
      {},
      phase === "input" && h("b", {}, "the front end"),
      phase !== "input" && (pickPass ? link(() => pickPass(pass), pass) : h("b", {}, pass)),
      ` ${pastTense(verb)}`,
      detail && ` (${detail})`,
      h("span.phase", {}, phase),
      code,
    );
  });
  const outcome = (who, verb, text) =>
    text && h("li", {}, h("b", {}, who), ` ${verb}`, h("code", {}, text.replace(/\s+/g, " ").trim()));
  // A spill's own PTX line is only where ptxas happened to put it.
  const isSpill = item.synthetic === "spill";
  const ptx = isSpill
    ? kernel.ptx.findLast(({ ir_line }) => ir_line !== null && ir_line === item.ir_line)
    : kernel.ptx.find(({ line }) => line === item.ptx_line);
  const deed = !isSpill ? "assembled" : item.opcode.startsWith("LD") ? "reloaded it" : "spilled it";
  return card(
    ".wide.history",
    ["History", isSpill && " of the spilled value", where && ` ${isSpill ? "at" : "of"} ${where}`],
    h(
      "ol.timeline",
      {},
      entries,
      outcome("the back end", "wrote", ptx?.text),
      outcome("ptxas", deed, item.opcode && item.text),
    ),
  );
}
