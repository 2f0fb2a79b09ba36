// What the pages of a report and of a diff both do: open a kernel, make a choice
// in it, and keep that in the address.

import { Address } from "./address.js";
import { Notice } from "./chrome.js";
import { shortName } from "./format.js";
import { Inspector } from "./inspector.js";
import { hasCodeAt } from "./model.js";

/**
 * A choice is the fields of a link, such as { sass: "0x0420" }. A subclass has:
 *
 *   openKernel(index)      fills the page for a kernel;
 *   firstChoice()          is what to show where a link chooses nothing;
 *   resolve(field, value)  finds what a field means in the open kernel, if anything;
 *   display(found)         shows that, or no choice if it is null;
 *   tabs(found)            is the inspector's tabs for it.
 */
export class Page {
  constructor(kernels) {
    this.named = kernels;
    this.address = new Address(kernels);
    this.notice = new Notice();
    this.inspector = new Inspector((tab) => this.chooseTab(tab));
  }

  /** `usual` is the kernel to open where a link names none. */
  start(usual) {
    this.usual = usual;
    this.followAddress();
    addEventListener("popstate", () => this.followAddress());
  }

  enter(index) {
    if (index === this.index) return;
    this.index = index;
    this.openKernel(index);
  }

  /** A link to a source line need not say which kernel has code for it. */
  kernelFor({ source }) {
    if (!source) return this.usual;
    const hasCode = (index) => hasCodeAt(this.named[index], source);
    return [this.usual, ...this.named.keys()].find(hasCode) ?? this.usual;
  }

  followAddress() {
    const { indices, choice, lack } = this.address.read();
    this.enter(indices?.[0] ?? this.kernelFor(choice));
    const isBare = lack || !Object.keys(choice).length;
    const problem = this.apply(isBare ? this.firstChoice() : choice) || lack;
    // A faulty link stays in the address bar, where it can be mended.
    if (problem) this.notice.say(problem);
    else this.address.write(this.index, this.choice, "replace");
  }

  /** Shows a choice, and returns what the kernel lacks of it, if anything. */
  apply({ tab, ...fields }) {
    const pairs = Object.entries(fields);
    const results = pairs.map(([field, value]) => this.resolve(field, value));
    const found = results.find(Boolean) ?? null;
    const lacking = pairs.filter((_, at) => !results[at]);
    this.notice.say(null);
    this.display(found);
    const first = this.inspector.open(this.tabs(found), tab);
    if (tab && tab !== this.inspector.shown) lacking.push(["tab", tab]);
    this.choice = { ...found?.fields };
    if (!found || this.inspector.shown !== first) this.choice.tab = this.inspector.shown;
    const words = lacking.map((pair) => pair.join("=")).join(" or ");
    return words && `${shortName(this.named[this.index])} has no ${words}.`;
  }

  choose(choice, how = "jump") {
    const problem = this.apply(choice);
    if (problem) this.notice.say(problem);
    this.address.write(this.index, this.choice, how);
  }

  chooseKernel(index, how) {
    this.enter(index);
    this.choose(this.firstChoice(), how);
  }

  chooseTab(tab) {
    this.inspector.turnTo(tab);
    this.choice.tab = tab;
    this.address.write(this.index, this.choice, "jump");
  }
}
