// The kernel from end to end: live registers, loops, findings and heat.

import { h, show, svg } from "./dom.js";
import { hex, place } from "./format.js";

/** A long kernel is drawn in this many columns. */
const MOST_COLUMNS = 800;
const CHART = { top: 4, height: 40 };
const LOOPS = { top: 46, height: 10 };
const HEAT = { top: 58, height: 8 };
const HEIGHT = 66;

export class Track {
  constructor(pick) {
    this.readout = h("span.readout");
    this.legend = h("span");
    this.window = h("div.window");
    this.lit = svg("g", { class: "lit" });
    this.drawing = svg("svg", {
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Live registers, loops, findings and heat along the kernel",
      onclick: (event) => pick(this.rowAt(event)),
      onpointermove: (event) => this.describe(this.rowAt(event)),
      onpointerleave: () => show(this.readout),
    });
    this.element = h(
      "section.track",
      {},
      h("div.legend", {}, this.legend, this.readout),
      h("div.plot", {}, this.drawing, this.window),
    );
  }

  rowAt(event) {
    const { left, width } = this.drawing.getBoundingClientRect();
    const row = Math.floor(((event.clientX - left) / width) * this.rows.length);
    return Math.max(0, Math.min(this.rows.length - 1, row));
  }

  describe(row) {
    const { offset, opcode, source, live_registers } = this.rows[row].item;
    const live = live_registers === null ? "" : `${live_registers} live`;
    show(this.readout, [hex(offset), opcode, place(source), live].join("  "));
  }

  columnOf(row) {
    return Math.floor((row * this.columns) / this.rows.length);
  }

  /** The values of the rows in each column, folded by `merge`. */
  perColumn(value, merge = Math.max) {
    const values = new Array(this.columns).fill(0);
    this.rows.forEach((row, index) => {
      const column = this.columnOf(index);
      values[column] = merge(values[column], value(row) ?? 0);
    });
    return values;
  }

  ticks(rows, attributes) {
    const columns = new Set(rows.map((row) => this.columnOf(row)));
    return [...columns].map((x) => svg("rect", { x, width: 1, ...attributes }));
  }

  drawRegisters(live, scale) {
    const bottom = CHART.top + CHART.height;
    const steps = live.map((n, x) => `V${bottom - (CHART.height * n) / scale}H${x + 1}`);
    return svg("path", { class: "live", d: `M0 ${bottom}${steps.join("")}V${bottom}Z` });
  }

  drawLoops(model) {
    const spans = new Map();
    this.rows.forEach(({ item }, row) => {
      for (const loop of model.nests[item.loop] ?? [])
        spans.set(loop, [spans.get(loop)?.[0] ?? row, row + 1]);
    });
    const deepest = model.nests.reduce((m, nest) => Math.max(m, nest.length), 2);
    const [height, scale] = [LOOPS.height / deepest, this.columns / this.rows.length];
    return [...spans].map(([loop, [first, end]]) =>
      svg("rect", {
        class: model.kernel.loops[loop].hot ? "loop hot" : "loop",
        x: first * scale,
        width: (end - first) * scale,
        y: LOOPS.top + height * (model.nests[loop].length - 1),
        height: 0.8 * height,
      }),
    );
  }

  drawHeat() {
    const heat = this.perColumn((row) => row.heat, (a, b) => a + b);
    const hottest = Math.max(...heat);
    return heat.map((share, x) =>
      share > 0 &&
      svg("rect", {
        class: "hotspot",
        opacity: Math.sqrt(share / hottest),
        x,
        width: 1,
        y: HEAT.top,
        height: HEAT.height,
      }),
    );
  }

  open(model) {
    this.rows = model.rows.sass;
    this.element.hidden = !this.rows.length;
    this.columns = Math.min(MOST_COLUMNS, this.rows.length);
    const live = this.perColumn((row) => row.item.live_registers);
    const peak = Math.max(0, ...live);
    const warned = [...this.rows.keys()].filter((r) => this.rows[r].severity === "warning");
    const key = (style, text) => h(`span.key.${style}`, {}, text);
    show(
      this.legend,
      peak > 0 && key("live", `live registers, at most ${peak}`),
      model.nests.length > 0 && key("loop", "loops"),
      warned.length > 0 && key("warning", "warnings"),
      model.heatMeaning && key("hotspot", model.heatMeaning),
    );
    const height = model.heatMeaning ? HEIGHT : HEAT.top;
    this.drawing.setAttribute("viewBox", `0 0 ${this.columns} ${height}`);
    show(
      this.drawing,
      this.drawRegisters(live, Math.max(1, peak)),
      this.lit,
      this.drawLoops(model),
      this.ticks(warned, { class: "warning", y: 0, height: CHART.top - 1 }),
      this.drawHeat(),
    );
  }

  light(rows) {
    show(this.lit, this.ticks([...rows], { y: CHART.top, height: CHART.height }));
  }

  /** Frames the rows that the SASS pane shows. */
  frame([first, end]) {
    const count = this.rows?.length || 1;
    this.window.style.left = `${(100 * first) / count}%`;
    this.window.style.width = `${(100 * (end - first)) / count}%`;
  }
}
