// The pane of one stage of the lowering.

import { h } from "./dom.js";
import { LEAST_SHARE, percent } from "./format.js";
import { Pane, usualColumns } from "./pane.js";
import { colour } from "./syntax.js";

export const STAGE_TITLES = { source: "Source", ir: "LLVM IR", ptx: "PTX", sass: "SASS" };

const MARGIN_COLUMNS = 5;
const HEAT_COLUMNS = 5;
/** A line with less than this share is pale, even if it is the hottest. */
const FULL_HEAT = 0.05;

export class StagePane extends Pane {
  constructor(stage, pick, scrolled) {
    super(stage, STAGE_TITLES[stage], pick, scrolled);
    this.stage = stage;
  }

  open(model) {
    this.model = model;
    this.rows = model.rows[this.stage];
    this.target = undefined;
    const most = (size) => this.rows.reduce((m, r) => Math.max(m, size(r)), 0);
    this.hottest = most((row) => row.heat ?? 0);
    const label = most((row) => row.label.length);
    this.element.style.setProperty("--label", `${label}ch`);
    const gutter = MARGIN_COLUMNS + label + (this.hottest ? HEAT_COLUMNS : 0);
    const code = this.rows.filter((row) => !row.dim && !row.isHeading);
    // The source has few lines, and each of them counts.
    this.columns = gutter + usualColumns(code.map((row) => row.text), this.stage === "source" ? 1 : undefined);
    this.list.reset(this.rows.length, gutter + most((row) => row.text.length));
  }

  textOf(index) {
    const { key, text } = this.rows[index];
    return this.stage === "sass" ? `${key} ${text}` : text;
  }

  drawHeat(heat = 0) {
    const level = Math.sqrt(heat / Math.max(FULL_HEAT, this.hottest));
    return h(
      "span.heat",
      { style: `--level:${Math.round(60 * level)}%`, title: this.model.heatMeaning },
      heat >= LEAST_SHARE && percent(heat),
    );
  }

  draw(index) {
    const row = this.rows[index];
    if (row.isHeading) return h("div.row.heading", { title: row.key }, row.text);
    const depth = this.model.nests[row.item?.loop]?.length ?? 0;
    const element = h(
      "div.row",
      {},
      h(
        "span.gutter",
        {},
        h(`span.flag.${row.severity ?? "none"}`, {
          title: row.findings?.map((f) => f.kind).join(", ") ?? null,
        }),
        h("span.label", {}, row.label),
        this.hottest > 0 && this.drawHeat(row.heat),
      ),
      depth > 0 && h("span.nest", { style: `--depth:${depth}` }),
      h("span.text", {}, colour(this.stage, row.text)),
    );
    element.classList.toggle("dim", Boolean(row.dim));
    element.classList.toggle("lit", this.lit.has(index));
    element.classList.toggle("chosen", index === this.chosen);
    return element;
  }
}
