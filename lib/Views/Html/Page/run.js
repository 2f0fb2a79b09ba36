// The IR just before and just after the run of a pass that an origin names.

import { card, h } from "./dom.js";

/** The lines of `text`, with those marked that `other` lacks. */
function marked(text, other, style) {
  const known = new Set(other.split("\n"));
  return h(
    "pre",
    {},
    text
      .trimEnd()
      .split("\n")
      .map((line) => h(known.has(line) ? "div" : `div.${style}`, {}, line || " ")),
  );
}

export function runCard(origin) {
  if (!origin?.ir_before) return null;
  const { pass, ir_before: before, ir_after: after } = origin;
  return card(
    ".run",
    before === after ? `The IR that ${pass} left as it was` : `The IR before and after ${pass}`,
    h("div.pair", {}, marked(before, after, "went"), before !== after && marked(after, before, "came")),
  );
}
