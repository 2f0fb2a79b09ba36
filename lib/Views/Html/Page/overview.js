// The cards about a whole kernel.

import { bars, entriesOf, occupancyChart } from "./charts.js";
import { estimateCards } from "./cost.js";
import { badge, card, h, link, sentences, table } from "./dom.js";
import { counted, figure, hex, operationOf, place } from "./format.js";
import { variantsCard } from "./variants.js";

function occupancyCard({ occupancy, registers, block, block_from }) {
  if (!occupancy?.max_warps) return null;
  const { warps, max_warps, limiter, registers_to_shed, steps } = occupancy;
  return card(
    ".occupancy",
    "Occupancy against registers",
    steps.length > 0 && registers !== null && occupancyChart(occupancy, registers),
    sentences([
      `${warps} of ${max_warps} warps, limited by ${limiter}; ` +
        `block ${block.join("\u00d7")} (${block_from}).`,
      registers_to_shed && `Shed ${counted(registers_to_shed, "register")} for the next step.`,
    ]),
  );
}

function mixCards(model, go) {
  const { instructions, expansion } = model.kernel;
  const counts = Object.create(null);
  for (const item of instructions)
    if (item.synthetic !== "padding")
      counts[operationOf(item)] = (counts[operationOf(item)] ?? 0) + 1;
  const entries = entriesOf(counts).map((entry) => ({
    ...entry,
    pick: () => go.to({ opcode: entry.label }),
  }));
  return [
    entries.length > 0 && card(".narrow.mix", "Instruction mix", bars(entries)),
    expansion && card(".narrow", "PTX mix", bars(entriesOf(expansion.ptx_mix))),
  ];
}

function limitOf(schedule) {
  if (!schedule?.limit) return "";
  const pipe = schedule.limit_pipe ? ` (${schedule.limit_pipe})` : "";
  return h("span", { title: schedule.assumptions }, schedule.limit + pipe);
}

function loopsCard(model, go) {
  const { loops } = model.kernel;
  if (!loops.length) return null;
  const order = [...loops.keys()].sort((a, b) => loops[a].header - loops[b].header);
  const rows = order.map((index) => {
    const { source, header, instructions, unroll, hot, schedule } = loops[index];
    return [
      h(
        "span",
        { style: `margin-left:${model.nests[index].length - 1}em` },
        link(() => go.loop(index), place(source) || hex(header)),
        hot && badge("warning", "hot"),
      ),
      instructions,
      unroll > 1 ? `\u00d7${unroll}` : "",
      schedule?.cycles ? figure(schedule.cycles) : "",
      limitOf(schedule),
    ];
  });
  return card(".loops", "Loops", table(["", "size", "unroll", "cycles", "limit"], rows));
}

function peakCard({ peak_values }, go) {
  const entries = peak_values.map(({ source, registers }) => ({
    label: place(source) || "no line",
    value: registers,
    pick: source && (() => go.source(source)),
  }));
  return entries.length > 0 && card(".narrow", "Live at the peak", bars(entries));
}

export function kernelCards(model, go) {
  const { kernel } = model;
  const remarks = [kernel.not_analysed, ...kernel.remarks].filter(Boolean);
  return [
    remarks.length > 0 && card("", "Remarks", sentences(remarks)),
    kernel.timing && card(".timed", "Timed on a GPU", sentences(kernel.timing.summary)),
    variantsCard(kernel),
    estimateCards(kernel, go),
    occupancyCard(kernel),
    loopsCard(model, go),
    mixCards(model, go),
    peakCard(kernel, go),
  ];
}
