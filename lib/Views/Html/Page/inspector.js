// The tabs of cards under the code.

import { h, show } from "./dom.js";
import { stepOf } from "./keys.js";

const LINE_PIXELS = 40;

export class Inspector {
  /** `pick(tab)` hears that the reader wants another tab. */
  constructor(pick) {
    this.pick = pick;
    this.buttons = h("div.tabs", { role: "tablist" });
    this.cards = h("div.cards", { role: "tabpanel", tabindex: 0 });
    this.element = h("section.inspector", { tabindex: -1 }, this.buttons, this.cards);
  }

  /**
   * `tabs` has, by name, a function that makes each tab's cards, or nothing for
   * a tab that is empty. Returns the name of the first that is not.
   */
  open(tabs, wanted) {
    this.tabs = tabs;
    this.names = Object.keys(tabs).filter((name) => tabs[name]);
    this.turnTo(this.names.includes(wanted) ? wanted : this.names[0]);
    return this.names[0];
  }

  get hasFocus() {
    return this.element.contains(document.activeElement);
  }

  focus() {
    this.cards.focus({ preventScroll: true });
  }

  turnTo(shown) {
    // The button that has the focus is about to be replaced.
    if (this.hasFocus) this.focus();
    this.shown = shown;
    const button = (name) =>
      h(
        "button",
        {
          role: "tab",
          "aria-selected": name === shown,
          disabled: this.tabs[name] ? null : "",
          onclick: () => this.pick(name),
        },
        name[0].toUpperCase() + name.slice(1),
      );
    show(this.buttons, Object.keys(this.tabs).map(button));
    show(this.cards, this.tabs[shown]()).scrollTo(0, 0);
  }

  press(key) {
    const { clientHeight, scrollHeight } = this.cards;
    const lines = stepOf(key, clientHeight / LINE_PIXELS - 1, scrollHeight);
    if (lines) this.cards.scrollTop += lines * LINE_PIXELS;
    const turn = { ArrowLeft: -1, h: -1, ArrowRight: 1, l: 1 }[key];
    const next = this.names[this.names.indexOf(this.shown) + turn];
    if (next) this.pick(next);
    return Boolean(lines || turn);
  }
}
