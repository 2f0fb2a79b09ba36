// The other codes that a search or a fix gave, as a chart of their times.

import { bar } from "./charts.js";
import { badge, card, h, sentences, table } from "./dom.js";
import { counted, duration, times } from "./format.js";

/** A time within this ratio of the kernel's own is drawn as no different. */
const SAME_WITHIN = 1.05;
/** One very slow variant must not flatten the rest of the chart. */
const LONGEST_RATIO = 3;

function timeBar(us, own, longest) {
  const style = us * SAME_WITHIN < own ? ".faster" : us > own * SAME_WITHIN ? ".slower" : "";
  return h("div.scale", { style: `--own:${(100 * own) / longest}%` }, bar(us / longest, style));
}

export function variantsCard(kernel) {
  const { variants, search, estimate, timing } = kernel;
  const isTimed = timing?.us > 0 && variants.some((variant) => variant.measured_us);
  const own = isTimed ? timing.us : estimate?.us;
  if (!own || !(search || variants.length)) return null;
  const entries = [
    { change: h("b", {}, "as compiled"), alike: [], us: own, registers: kernel.registers },
    ...variants
      .filter((variant) => !isTimed || variant.timing)
      .map((variant) => ({ ...variant, us: isTimed ? variant.measured_us : variant.estimated_us })),
  ].sort((a, b) => (a.us ?? Infinity) - (b.us ?? Infinity));
  const longest = Math.min(LONGEST_RATIO * own, Math.max(...entries.map(({ us }) => us ?? 0)));
  const rows = entries.map(({ change, alike, caveat, us, unsure, registers, timing }) => [
    h("span", { title: alike.join("\n") }, change, caveat && h("span", { title: caveat }, " ", badge("warning", "caveat"))),
    us && timeBar(us, own, longest),
    us && duration(us),
    us && times(own / us) + (unsure && !isTimed ? "?" : ""),
    registers,
    isTimed && timing?.results,
  ]);
  return card(
    ".variants",
    `Other compiles, ${isTimed ? "as timed" : "by estimate"}`,
    rows.length > 1 && table(["", "", "time", "speed", "registers", isTimed && "results"], rows),
    search &&
      sentences([
        `${counted(search.tried, "variant")} gave ${counted(variants.length, "other code")}.`,
        ...search.failures.map(({ change, problem }) => `No code ${change}: ${problem}`),
      ]),
  );
}
