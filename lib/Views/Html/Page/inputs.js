// The run that made a report: its inputs, those that failed, and its tools.

import { card, h, link, sentences, table, terms } from "./dom.js";
import { counted, times } from "./format.js";

/** An input is listed once for each target, and fails alike for each. */
export const failuresOf = ({ inputs }) => [
  ...new Map(inputs.filter((input) => input.failure).map((input) => [input.path + input.failure, input])).values(),
];

/** It stays over every kernel, since the kernels that are missing may be the worst. */
export function failureBanner(reports, explain) {
  const paths = [...new Set(reports.flatMap(failuresOf).map((input) => input.path))];
  if (!paths.length) return null;
  const [who, whose] = paths.length === 1 ? [paths[0], "its"] : [counted(paths.length, "input"), "their"];
  return h("p.notice.failed", {}, `${who} failed, so ${whose} kernels are missing. `, link(explain, "See why"));
}

export const failureCards = (report) =>
  failuresOf(report).map(({ path, failure }) => card(".wide.failure", `${path} failed`, h("pre", {}, failure)));

export function setupCard(title, { inputs, toolchain }) {
  const commands = new Set(inputs.map(({ path, flags }) => [path, ...flags].join(" ")));
  return card(".setup", title, [...commands].map((text) => h("code", {}, text)), terms(Object.entries(toolchain)));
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

export function runCards(report) {
  const { remarks, passes } = report;
  return [
    failureCards(report),
    remarks.length > 0 && card(".wide", "Remarks", sentences(remarks)),
    passesCard(passes),
    setupCard("Inputs and tools", report),
  ];
}
