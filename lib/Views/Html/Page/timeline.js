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

/** `culprits` are the passes to stress; `pickPass`, if given, follows one. */
export function timelineCard(kernel, item, { title, culprits = [], pickPass }) {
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
  const ptx = kernel.ptx.find(({ line }) => line === item.ptx_line);
  return card(
    ".wide.history",
    title,
    h(
      "ol.timeline",
      {},
      entries,
      outcome("the back end", "wrote", ptx?.text),
      outcome("ptxas", "assembled", item.opcode && item.text),
    ),
  );
}
