// The cards of a diff: one change, and why a kernel's two sides differ.

import { NEW, OLD, SIDES } from "./changes.js";
import { badge, card, h, link, sentences, table, terms } from "./dom.js";
import { causeTerms, evidenceTerms, exampleCards, experimentsCard, originSummary } from "./finding.js";
import { fixCard, signedLine } from "./fix.js";
import { duration, hex, place, spaced } from "./format.js";
import { culpritsOf, linesOfFile } from "./model.js";
import { runCard } from "./run.js";

const MOST_EDITED_LINES = 8;

const transition = ({ old_us, new_us }) => `${duration(old_us)} \u2192 ${duration(new_us)}`;

const timeText = ({ time }) => time && `${transition(time)}, ${time.measured ? "measured" : "estimated"}`;

export function changeSummary({ style, tag, kind, source, message, origin }) {
  return [
    h("span.headline", {}, badge(style, tag), h("b", {}, spaced(kind)), h("span.faint", {}, place(source))),
    h("span.message", {}, message),
    originSummary(origin),
  ];
}

/** The lines of the kernel's file that only one side has. */
function editsCard({ kernels, reports }, goOn) {
  const files = kernels.map((kernel) => kernel?.source?.file);
  const texts = files.map((file, side) => linesOfFile(reports[side].sources, file));
  if (texts.includes(null)) return null;
  const edited = SIDES.map((_, side) => {
    const others = new Set(texts[1 - side]);
    return [...texts[side].keys()].filter((at) => texts[side][at].trim() && !others.has(texts[side][at]));
  });
  if (!edited.flat().length) return null;
  const lineOf = (side, at) => {
    const source = { file: files[side], line: at + 1 };
    const line = signedLine(side === OLD ? "-" : "+", texts[side][at]);
    line.prepend(link(() => goOn(side).source(source), `${source.line}`));
    return line;
  };
  const linesOf = (all, side) => [
    all.slice(0, MOST_EDITED_LINES).map((at) => lineOf(side, at)),
    all.length > MOST_EDITED_LINES && h("p.faint", {}, `and ${all.length - MOST_EDITED_LINES} more`),
  ];
  return card(".source-edits", "What changed in the source", h("div.edit", {}, edited.map(linesOf)));
}

function differenceCard({ diff }, goOn) {
  const { origin, lines, experiments, not_compared } = diff;
  const toLine = (line) => {
    // The lines are those of the slower side.
    const go = goOn(line.new_us > line.old_us ? NEW : OLD);
    return h("div", {}, link(() => go.source(line.source), place(line.source)), ` ${transition(line)}`);
  };
  return card(
    ".wide.difference",
    diff.verdict === "identical" ? "The code is identical" : origin ? "Why they differ" : `The kernel is ${diff.verdict}`,
    terms([["time", timeText(diff)], ["lines", lines.length > 0 && lines.map(toLine)], ...causeTerms(origin, experiments)]),
    sentences([not_compared && `Findings were not compared: ${not_compared}.`]),
  );
}

/** A proof with no command is told in full beside its cause. */
const furtherExperimentsCard = (experiments) =>
  experiments.some(({ proof, command }) => !proof || command) && experimentsCard(experiments);

function loopSizesCard({ loops }) {
  const size = (side) => side && `${side.instructions}${side.unroll > 1 ? ` (\u00d7${side.unroll})` : ""}`;
  const rows = loops.map((loop) => [place((loop.new ?? loop.old).source), size(loop.old), size(loop.new)]);
  return rows.length > 0 && card(".narrow", "Instructions in loops", table(["", ...SIDES], rows));
}

/** `goOn(side)` has the links into one side. */
export function differenceCards(changes, goOn) {
  const { diff } = changes;
  const opcodes = diff.opcodes.map((count) => [count.opcode, count.old, count.new]);
  return [
    differenceCard(changes, goOn),
    editsCard(changes, goOn),
    loopSizesCard(diff),
    opcodes.length > 0 && card(".narrow", "Operations", table(["", ...SIDES], opcodes)),
    furtherExperimentsCard(diff.experiments),
    runCard(diff.origin),
  ];
}

/** What a cure cost: all that got worse beside it. */
function priceTerms({ changes, diff }, go) {
  const worse = changes.filter((change) => !change.isBetter);
  const line = (change) =>
    h(
      "div",
      {},
      link(() => go.to({ change: changes.indexOf(change) + 1 }), change.message),
      change.style === "warning" && badge("warning", change.tag),
    );
  return [["time", timeText(diff)], ["price", worse.length ? worse.map(line) : "nothing got worse"]];
}

/** `loop` is the one that the change lies in, if it is of no finding. */
export function changeCards(change, loop, changes, goOn) {
  const { style, tag, kind, message, source, origin, finding, side, isBetter, isCure } = change;
  const [model, go] = [changes.models[side], goOn(side)];
  // A finding's experiments prove its own cause, and not that of the difference.
  const hasOwnCause = finding && finding.origin.reason === origin?.reason;
  const experiments = hasOwnCause ? finding.experiments : changes.diff.experiments;
  const quote = source && linesOfFile(model.sources, source.file)?.[source.line - 1];
  const toSource = (where) => link(() => go.source(where), place(where));
  return [
    card(
      ".wide.change",
      [badge(style, tag), " ", spaced(kind)],
      h("p.lead", {}, tag === "cured" && "No longer there: ", message),
      terms([
        ...(isCure ? priceTerms(changes, go) : []),
        ...causeTerms(origin, experiments).map(([term, value]) => [isCure && term === "cause" ? "was due to" : term, value]),
        [isCure ? "was at" : "source", source && h("div.quote", {}, toSource(source), quote && h("code", {}, quote.trim()))],
        ["loop", loop && (loop.source ? toSource(loop.source) : hex(loop.header))],
        ...(finding && !isBetter ? evidenceTerms(finding, model, go) : []),
      ]),
    ),
    finding && !isBetter && fixCard(finding.fix, model.sources, go),
    editsCard(changes, goOn),
    !finding && loopSizesCard(changes.diff),
    finding && !isBetter && exampleCards(model.evidenceOf(finding), culpritsOf([finding]), model, { ...go, pass: null }),
    furtherExperimentsCard(experiments),
    runCard(origin),
  ];
}
