// A finding's fix, with each line that it edits before and after.

import { badge, card, h, link } from "./dom.js";
import { place } from "./format.js";
import { linesOfFile } from "./model.js";

/** A line of source with a sign: "-" if it goes, "+" if it comes. */
export function signedLine(sign, ...text) {
  const style = { "-": ".went", "+": ".came" }[sign] ?? "";
  return h(`div.signed${style}`, {}, h("span.sign", {}, sign), h("code", {}, text));
}

/** A line as pieces of { before, after }, which differ where it is edited. */
function piecesOf(line, edits) {
  // Columns and lengths count bytes.
  const bytes = new TextEncoder().encode(line);
  const slice = (from, to) => new TextDecoder().decode(bytes.subarray(from, to));
  const kept = (from, to) => ({ before: slice(from, to), after: slice(from, to) });
  const pieces = [];
  let copied = 0;
  for (const { source, length, text } of edits.toSorted((a, b) => a.source.column - b.source.column)) {
    const from = Math.max(copied, (source.column ?? 1) - 1);
    pieces.push(kept(copied, from), { before: slice(from, from + length), after: text });
    copied = from + length;
  }
  return [...pieces, kept(copied)];
}

function editedLine(line, edits) {
  const pieces = piecesOf(line, edits);
  const lines = pieces.map(({ after }) => after).join("").split(/\r?\n/);
  // Lines that are only added, such as a pragma, leave the old one as it was.
  if (lines.includes(line)) return lines.map((text) => signedLine(text === line ? " " : "+", text));
  const side = (name) =>
    pieces.map((piece) => (piece.before === piece.after ? piece[name] : h("mark", {}, piece[name])));
  return [line && signedLine("-", side("before")), signedLine("+", side("after"))];
}

function editsOf({ edits }, sources, go) {
  const byLine = Map.groupBy(edits, ({ source }) => `${source.file}:${source.line}`);
  return [...byLine.values()].map((onLine) => {
    const { source } = onLine[0];
    const line = linesOfFile(sources, source.file)?.[source.line - 1] ?? "";
    return h("div.edit", {}, link(() => go.source(source), place(source)), editedLine(line, onLine));
  });
}

export function fixCard(fix, sources, go) {
  if (!fix.text) return null;
  return card(
    ".fix",
    [
      "Fix",
      fix.verified && badge("good", "compiled and checked"),
      fix.withdrawn && badge("warning", "withdrawn after timing"),
    ],
    h("p", {}, fix.text),
    !fix.withdrawn && editsOf(fix, sources, go),
    fix.result && h("p.faint", {}, fix.result),
    fix.caveat && h("p", {}, badge("warning", "caveat"), " ", fix.caveat),
  );
}
