// Finds text in the panes, and says what it found.

import { h, show } from "./dom.js";

export class Finder {
  constructor(row) {
    this.row = row;
    this.status = h("span.faint", { role: "status" });
    this.input = h("input", {
      type: "search",
      placeholder: "Find in code",
      "aria-label": "Find in the code",
      oninput: () => this.report(null),
      onkeydown: (event) => event.key === "Enter" && this.find(event.shiftKey),
    });
    this.element = h("span.finder", {}, this.status, this.input);
  }

  report(text, isMiss = false) {
    show(this.status, text);
    this.element.classList.toggle("miss", isMiss);
  }

  /** Goes round the active pane, or else the first other pane that has the text. */
  find(backwards) {
    const text = this.input.value.toLowerCase();
    if (!text) return;
    for (const pane of new Set([this.row.active, ...this.row.panes])) {
      const rows = pane.rowsWith(text);
      if (!rows.length) continue;
      const row = backwards
        ? (rows.findLast((each) => each < (pane.chosen ?? 0)) ?? rows.at(-1))
        : (rows.find((each) => each > (pane.chosen ?? -1)) ?? rows[0]);
      pane.pick(row);
      this.report(`${rows.indexOf(row) + 1} of ${rows.length} in ${pane.title}`);
      return;
    }
    this.report("No match", true);
  }
}
