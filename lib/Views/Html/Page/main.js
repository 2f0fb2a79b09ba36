// Reads the data in the page, and opens the view that suits it.

import { DiffPage } from "./diff.js";
import { h, show } from "./dom.js";
import { runCards } from "./inputs.js";
import { ReportPage } from "./report.js";

function dataOf(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

function start() {
  const report = dataOf("report") ?? dataOf("new");
  const diff = dataOf("diff");
  if (!(diff ?? report).kernels.length)
    show(document.body, h("div.cards.empty", {}, h("h1", {}, "No kernels"), runCards(report)));
  else if (diff) new DiffPage([dataOf("old"), report], diff.kernels, dataOf("alignment"));
  else new ReportPage(report);
}

start();
