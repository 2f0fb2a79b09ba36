// The cards that explain a chosen line, or a group of instructions.

import { bars, entriesOf } from "./charts.js";
import { card, h, link, terms } from "./dom.js";
import { exampleCards, findingSummary } from "./finding.js";
import { standIn } from "./follow.js";
import { counted, duration, figure, hex, LEAST_SHARE, percent, place } from "./format.js";
import { culpritsOf } from "./model.js";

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

/** Says what became of a line that gave no SASS. */
function noCodeText({ stage, row }, model, go) {
  const other = standIn(model, stage, row);
  if (other.row === undefined) return "none";
  const to = link(() => go.line(stage, other.row), `line ${model.rows[stage][other.row].label}`);
  return other.isUser
    ? ["none of its own; its result goes into ", to]
    : ["none; the nearest that has some is ", to];
}

/** The cards for some instructions; `line` is the chosen one's stage and row, if any. */
export function selectionCards(title, rows, line, model, go) {
  const { kernel } = model;
  const { item, text } = line ? model.rows[line.stage][line.row] : {};
  const items = rows.map((row) => kernel.instructions[row]);
  const findings = [...new Set(rows.flatMap((r) => model.rows.sass[r].findings ?? []))];
  const source = item && (item.source ?? items.find((each) => each.source)?.source);
  const time = items.reduce((sum, each) => sum + (each.estimated_us ?? 0), 0);
  const share = time / kernel.estimate?.us;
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
      text && h("code", {}, text.trim()),
      terms([
        ["SASS", !item?.opcode && (rows.length ? counted(rows.length, "instruction") : noCodeText(line, model, go))],
        ["estimate", share >= LEAST_SHARE && `${duration(time)}, ${percent(share)} of the kernel`],
        ["source", source && toSource(source)],
        ["inlined at", item?.inlined_at?.length > 0 && item.inlined_at.map(toSource)],
        ["made by ptxas", item?.synthetic],
        ["loop", loop && link(() => go.loop(item.loop), place(loop.source) || hex(loop.header))],
        ["goes to", Number.isInteger(item?.target) && toOffset(item.target)],
        ["waits for", item?.waits_for?.length > 0 && item.waits_for.map(toOffset)],
        ["live registers", item?.live_registers],
        ["path", item?.cold && "cold"],
      ]),
      findings.map((finding) =>
        h("button.entry", { onclick: () => go.finding(finding) }, findingSummary(finding, kernel)),
      ),
    ),
    exampleCards(rows, culpritsOf(findings), model, go, item),
    measuredCard(items, kernel.profile?.total),
  ];
}
