// A list of any length that keeps only its visible rows in the document.

import { h, show } from "./dom.js";
import { placeAfter } from "./keys.js";

export const ROW_HEIGHT = 19;
const OVERSCAN = 8;

export class VirtualList {
  /**
   * `draw(index)` makes a row; `pick(index)` hears that one was clicked, and
   * `scrolled(range)` which are visible.
   */
  constructor({ label, draw, pick, scrolled = () => {} }) {
    this.draw = draw;
    this.scrolled = scrolled;
    this.count = 0;
    this.drawn = new Map();
    this.canvas = h("div.rows");
    this.element = h(
      "div.list",
      {
        role: "listbox",
        tabindex: 0,
        "aria-label": label,
        onscroll: () => this.update(),
        onclick: (event) => {
          const row = event.target.closest(".row");
          // Dragging over text selects it for copying, and picks nothing.
          if (row && getSelection().isCollapsed) pick(Number(row.dataset.index));
        },
      },
      this.canvas,
    );
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  /** `columns` is the width of the longest row, in characters. */
  reset(count, columns = 0) {
    this.count = count;
    this.canvas.style.height = `${count * ROW_HEIGHT}px`;
    this.canvas.style.width = `${columns}ch`;
    this.element.scrollTo(0, 0);
    this.redraw();
  }

  redraw() {
    this.drawn.clear();
    show(this.canvas);
    this.update();
  }

  /** The first visible row, and the one after the last. */
  visible() {
    const { scrollTop, clientHeight } = this.element;
    return [
      Math.floor(scrollTop / ROW_HEIGHT),
      Math.min(this.count, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT)),
    ];
  }

  update() {
    const [top, bottom] = this.visible();
    this.element.classList.toggle("panned", this.element.scrollLeft > 0);
    const first = Math.max(0, top - OVERSCAN);
    const end = Math.min(this.count, bottom + OVERSCAN);
    for (const [index, row] of this.drawn)
      if (index < first || index >= end) {
        row.remove();
        this.drawn.delete(index);
      }
    this.canvas.style.paddingTop = `${first * ROW_HEIGHT}px`;
    for (let index = end - 1; index >= first; --index) {
      if (this.drawn.has(index)) continue;
      const row = this.draw(index);
      row.dataset.index = index;
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", row.classList.contains("chosen"));
      this.canvas.insertBefore(row, this.drawn.get(index + 1) ?? null);
      this.drawn.set(index, row);
    }
    this.scrolled([top, bottom]);
  }

  /** Scrolls a row into view: by a little if it is next to the edge. */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const above = scrollTop - index * ROW_HEIGHT;
    const below = (index + 1) * ROW_HEIGHT - scrollTop - clientHeight;
    if (Math.max(above, below) > 2 * ROW_HEIGHT)
      this.element.scrollTop = index * ROW_HEIGHT - clientHeight / 3;
    else if (above > 0) this.element.scrollTop -= above;
    else if (below > 0) this.element.scrollTop += below;
    this.update();
  }

  /** The row that a key of movement leads to from `index`, or null. */
  stepFrom(index, key) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    return placeAfter(key, index, this.count, page);
  }
}
