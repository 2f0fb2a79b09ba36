// The cards about a whole kernel, its profile, and the run that made the report.

import { bars, entriesOf, occupancyChart } from "./charts.js";
import { badge, card, h, link, table, terms } from "./dom.js";
import { counted, figure, hex, percent, place } from "./format.js";
import { pastTense } from "./timeline.js";

const sentences = (texts) => texts.map((text) => text && h("p", {}, text));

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

function estimateCards({ estimate, launch, instructions }, go) {
  if (!estimate) return [];
  const values = Object.entries(estimate.assumed_values).map((pair) => pair.join(" = "));
  const assumed = estimate.assumed.map((part) => {
    if (part === "grid" && launch) return `a grid of ${launch.grid.join("\u00d7")}`;
    return part === "arguments" && values.length ? values.join(", ") : `the ${part}`;
  });
  const lines = new Map();
  for (const { source, estimated_us } of instructions) {
    if (!source || !estimated_us) continue;
    const label = place(source);
    if (!lines.has(label)) lines.set(label, { label, value: 0, pick: () => go.source(source) });
    lines.get(label).value += estimated_us / estimate.us;
  }
  const shares = { write: percent, whole: 1 };
  const byLine = [...lines.values()].sort((a, b) => b.value - a.value).slice(0, 8);
  return [
    card(
      ".estimate",
      "Estimated time",
      sentences([
        `About ${figure(estimate.us)} \u00b5s on the ${estimate.gpu.toUpperCase()}.`,
        assumed.length > 0 && `Assumed: ${assumed.join("; ")}.`,
        estimate.unsure && "Unsure: branches on data decide much of the work.",
      ]),
      bars(entriesOf(estimate.shares), shares),
    ),
    byLine.length > 0 && card(".narrow", "Estimated time by line", bars(byLine, shares)),
  ];
}

function mixCards(model, go) {
  const { instructions, expansion } = model.kernel;
  const operation = (item) => item.opcode.split(".")[0];
  const counts = Object.create(null);
  for (const item of instructions)
    if (item.synthetic !== "padding")
      counts[operation(item)] = (counts[operation(item)] ?? 0) + 1;
  const entries = entriesOf(counts).map((entry) => ({
    ...entry,
    pick: () =>
      go.group(entry.label, model.instructionsWhere((i) => operation(i) === entry.label)),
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

const times = (speedup) => `${speedup.toFixed(2)}\u00d7`;

function timedVariantsCard({ variants, timing }) {
  const rows = variants
    .filter((variant) => variant.timing)
    .sort((a, b) => (a.measured_us ?? Infinity) - (b.measured_us ?? Infinity))
    .map(({ change, alike, measured_us, registers, timing: { results } }) => [
      h("span", { title: alike.join("\n") }, change),
      measured_us && times(timing.us / measured_us),
      measured_us && figure(measured_us),
      registers,
      results,
    ]);
  const headings = ["", "speed", "\u00b5s", "registers", "results"];
  return card(".wide.variants", "Other compiles, as timed", table(headings, rows));
}

function variantsCard(kernel) {
  const { variants, search, estimate } = kernel;
  if (variants.some((variant) => variant.measured_us)) return timedVariantsCard(kernel);
  if (!search || !estimate) return null;
  const rows = variants.map(({ change, alike, estimated_us, unsure, registers }) => [
    h("span", { title: alike.join("\n") }, change),
    estimated_us && times(estimate.us / estimated_us) + (unsure ? "?" : ""),
    estimated_us && figure(estimated_us),
    registers,
  ]);
  return card(
    ".wide.variants",
    "Other compiles, by estimate",
    rows.length > 0 && table(["", "speed", "\u00b5s", "registers"], rows),
    sentences([
      `${counted(search.tried, "variant")} gave ${counted(rows.length, "other code")}.`,
      ...search.failures.map(({ change, problem }) => `No code ${change}: ${problem}`),
    ]),
  );
}

function passesCard(passes) {
  const rows = passes.map((row) => [
    row.pass,
    `${row.changed} of ${row.kernels}`,
    row.faster,
    row.slower,
    ...[row.speedup, row.best, row.worst].map(times),
    row.worst_kernel,
  ]);
  const headings = ["pass", "changes", "faster", "slower", "mean", "best", "worst", "in"];
  return rows.length > 0 && card(".wide.passes", "What each pass does, as timed or else by estimate", table(headings, rows));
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

export function profileCards(model, go) {
  const { summary, utilisation, total, lines, passes } = model.kernel.profile;
  const shares = { write: percent, whole: 1 };
  const chart = (title, entries, options) =>
    entries.length > 0 && card(".narrow", title, bars(entries, options));
  return [
    card(".summary", "Measured", sentences(summary)),
    chart("Busy, of peak", entriesOf(utilisation), {
      write: (value) => percent(value / 100),
      whole: 100,
    }),
    chart("Stall samples", entriesOf(total?.stalls ?? {})),
    chart(
      "By line",
      lines.map((line) => ({
        label: place(line),
        value: line.share,
        pick: () => go.source(line),
      })),
      shares,
    ),
    chart(
      "By pass",
      passes.map(({ pass, verb, share }) => ({
        label: `${pass} ${pastTense(verb)}`,
        value: share,
        pick: () => go.pass(pass),
      })),
      shares,
    ),
  ];
}

export function runCards({ toolchain, inputs, remarks, passes }) {
  return [
    remarks.length > 0 && card(".wide", "Remarks", sentences(remarks)),
    passesCard(passes),
    card(
      "",
      "Inputs",
      inputs.map(({ path, flags, failure }) => [
        h("code", {}, [path, ...flags].join(" ")),
        sentences([failure]),
      ]),
    ),
    card(".narrow", "Toolchain", terms(Object.entries(toolchain))),
  ];
}
