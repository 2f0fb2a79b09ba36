// The cards of what a profile measured in a kernel.

import { bar, bars, entriesOf, SHARES } from "./charts.js";
import { card, h, link, sentences, table } from "./dom.js";
import { percent, place, spaced } from "./format.js";
import { pastTense } from "./timeline.js";

const MOST_HOTTEST = 8;

function hottestCard(model, go) {
  const all = model.rows.sass;
  const hottest = [...all.keys()]
    .filter((row) => all[row].item.profile && all[row].heat > 0)
    .sort((a, b) => all[b].heat - all[a].heat)
    .slice(0, MOST_HOTTEST);
  const rows = hottest.map((row) => {
    const { label, text, heat, item } = all[row];
    const [stall] = Object.entries(item.profile.stalls).sort((a, b) => b[1] - a[1]);
    return [
      link(() => go.line("sass", row), label),
      h("code", { title: text }, text),
      item.source && link(() => go.source(item.source), place(item.source)),
      bar(heat / all[hottest[0]].heat),
      percent(heat),
      stall && spaced(stall[0]),
    ];
  });
  const headings = ["", "", "source", "", "share", "main stall"];
  return rows.length > 0 && card(".wide.hottest", "Hottest instructions", table(headings, rows));
}

export function profileCards(model, go) {
  const { summary, utilisation, total, lines, passes } = model.kernel.profile;
  const chart = (title, entries, options) =>
    entries.length > 0 && card(".narrow", title, bars(entries, options));
  return [
    card(".summary", "Measured", sentences(summary)),
    hottestCard(model, go),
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
      SHARES,
    ),
    chart(
      "By pass",
      passes.map(({ pass, verb, share }) => ({
        label: `${pass} ${pastTense(verb)}`,
        value: share,
        pick: () => go.pass(pass),
      })),
      SHARES,
    ),
  ];
}
