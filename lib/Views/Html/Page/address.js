// Keeps the choice in the page's address, so that a link leads to a line and
// Back returns to the choice before.

import { shortName } from "./format.js";

const indicesWhere = (kernels, test) =>
  [...kernels.keys()].filter((index) => test(kernels[index]));

export class Address {
  constructor(kernels) {
    this.kernels = kernels;
    this.wasStep = false;
  }

  /** A reader copies the name that the page prints, which is not the mangled one. */
  namesakes(name) {
    const exact = indicesWhere(this.kernels, (kernel) => kernel.name === name);
    if (exact.length) return exact;
    return indicesWhere(this.kernels, (kernel) => [kernel.demangled, shortName(kernel)].includes(name));
  }

  /**
   * The `choice` that the address makes, and the `indices` of the kernels that
   * it may mean, which are null if it names none. `lack` says why they are empty.
   */
  read() {
    this.wasStep = false;
    const { kernel, copy, ...choice } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (kernel === undefined) return { indices: null, choice };
    const all = this.namesakes(kernel);
    const indices = all.filter((_, at) => at === Number(copy ?? 0));
    const what = all.length ? `copy ${copy} of ${kernel}` : `kernel ${kernel}`;
    return { indices, choice, lack: !indices.length && `This page has no ${what}.` };
  }

  /**
   * `how` is "jump", "step" or "replace". A run of steps, as from an arrow key,
   * is one entry in the history.
   */
  write(index, choice, how) {
    const { name } = this.kernels[index];
    const copy = this.namesakes(name).indexOf(index);
    const fields = new URLSearchParams({ kernel: name, ...(copy ? { copy } : {}), ...choice });
    const hash = `#${fields}`.replace(/%2F|%3A/g, decodeURIComponent);
    if (hash === location.hash) return;
    const replaces = how === "replace" || (how === "step" && this.wasStep);
    this.wasStep = how === "step";
    try {
      history[replaces ? "replaceState" : "pushState"](null, "", hash);
    } catch {
      // A sandboxed frame has no address of its own to keep.
    }
  }
}
