// The small charts of the cards.

import { h, link, picture, svg } from "./dom.js";
import { figure, percent } from "./format.js";

const MOST_BARS = 12;

/** The options of `bars` for shares of a whole. */
export const SHARES = { write: percent, whole: 1 };

export const bar = (share, style = "") =>
  h(`i.bar${style}`, { style: `width:${Math.min(100, 100 * share)}%` });

/** The largest of some { label, value, pick } as bars, out of `whole`. */
export function bars(entries, { write = figure, whole } = {}) {
  const shown = entries
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_BARS);
  const longest = whole ?? shown[0]?.value;
  return h(
    "div.bars",
    {},
    shown.map(({ label, value, pick }) => [
      h("span", { title: label }, link(pick, label)),
      bar(value / longest),
      h("span.faint", {}, write(value)),
    ]),
  );
}

export const entriesOf = (counts) =>
  Object.entries(counts).map(([label, value]) => ({ label, value }));

const PLOT = { width: 320, height: 130, left: 26, bottom: 112, top: 8, right: 308 };
const MOST_REGISTERS = 255;

/** Resident warps against registers, with a dot where the kernel stands. */
export function occupancyChart({ steps, warps, max_warps }, registers) {
  const x = (count) => PLOT.left + ((PLOT.right - PLOT.left) * count) / MOST_REGISTERS;
  const y = (count) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * count) / max_warps;
  const stairs = steps.map((step) => `H${x(step.registers)}V${y(step.warps)}`);
  const levels = [0, 0.5, 1].map((share) => Math.round(share * max_warps));
  return picture(
    "Resident warps against registers",
    PLOT.width,
    PLOT.height,
    levels.map((level) => [
      svg("path", { class: "grid", d: `M${PLOT.left} ${y(level)}H${PLOT.right}` }),
      svg("text", { x: PLOT.left / 2, y: y(level) + 3 }, `${level}`),
    ]),
    [32, 64, 96, 128, 168, MOST_REGISTERS].map((count) =>
      svg("text", { x: x(count), y: PLOT.height - 4 }, `${count}`),
    ),
    svg("path", {
      class: "live",
      d: `M${x(0)} ${y(0)}${stairs.join("")}H${PLOT.right}V${y(0)}Z`,
    }),
    svg("circle", { class: "here", cx: x(registers), cy: y(warps), r: 4 }),
  );
}
