// The estimated time of a kernel, and the lines and passes that it is due to.

import { bars, entriesOf, SHARES } from "./charts.js";
import { card, sentences } from "./dom.js";
import { duration, place } from "./format.js";

const LEAST_CHARTED = 0.005;

/** The shares of the time, by the { label, pick } that `owner(instruction)` gives. */
function shareCard(selector, title, { instructions, estimate }, owner) {
  const entries = new Map();
  for (const item of instructions) {
    if (!item.estimated_us) continue;
    const entry = owner(item);
    if (!entries.has(entry.label)) entries.set(entry.label, { ...entry, value: 0 });
    entries.get(entry.label).value += item.estimated_us / estimate.us;
  }
  const shown = [...entries.values()].filter(({ value }) => value >= LEAST_CHARTED);
  return shown.some(({ pick }) => pick) && card(`.narrow${selector}`, title, bars(shown, SHARES));
}

function lastPassOf({ passes, synthetic }, go) {
  if (synthetic === "spill") return { label: "spills", pick: () => go.to({ ptxas: synthetic }) };
  // Instruction selection has a hand in everything.
  const pass = passes.findLast((name) => name !== "nvptx-isel");
  return pass ? { label: pass, pick: () => go.pass(pass) } : { label: "no pass" };
}

export function estimateCards(kernel, go) {
  const { estimate, launch } = kernel;
  if (!estimate) return [];
  const values = Object.entries(estimate.assumed_values).map((pair) => pair.join(" = "));
  const assumed = estimate.assumed.map((part) => {
    if (part === "grid" && launch) return `a grid of ${launch.grid.join("\u00d7")}`;
    return part === "arguments" && values.length ? values.join(", ") : `the ${part}`;
  });
  return [
    card(
      ".estimate",
      "Estimated time",
      sentences([
        `About ${duration(estimate.us)} on the ${estimate.gpu.toUpperCase()}.`,
        assumed.length > 0 && `Assumed: ${assumed.join("; ")}.`,
        estimate.unsure && "Unsure: branches on data decide much of the work.",
      ]),
      bars(entriesOf(estimate.shares), SHARES),
    ),
    shareCard(".by-line", "Time by line", kernel, ({ source }) => ({
      label: place(source) || "no line",
      pick: source && (() => go.source(source)),
    })),
    shareCard(".by-pass", "Time by the last pass to change it", kernel, (item) => lastPassOf(item, go)),
  ];
}
