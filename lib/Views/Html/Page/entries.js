// The side bar's list of findings, or of a diff's changes.

import { h, show } from "./dom.js";
import { placeAfter } from "./keys.js";

const PAGE_ENTRIES = 4;

export class EntryList {
  /** `pick(index, how)` hears which entry the reader wants. */
  constructor(title, pick) {
    this.title = title;
    this.pick = pick;
    this.element = h("section.findings", { tabindex: -1 });
  }

  /** `contents` has what each entry shows, and `none` stands in for no entries. */
  open(contents, none) {
    this.buttons = contents.map((content, index) =>
      h("button.entry", { onclick: () => this.pick(index) }, content),
    );
    show(this.element, h("h2", {}, this.title), contents.length ? this.buttons : h("p.faint", {}, none));
  }

  mark(index) {
    this.current = index;
    this.buttons.forEach((button, at) => button.classList.toggle("chosen", at === index));
    this.buttons[index]?.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    const next = (this.current ?? -1) + by;
    if (this.buttons[next]) this.pick(next);
  }

  press(key) {
    const next = placeAfter(key, this.current ?? -1, this.buttons.length, PAGE_ENTRIES);
    if (next === null) return false;
    this.pick(next, "step");
    this.buttons[next].focus();
    return true;
  }
}
