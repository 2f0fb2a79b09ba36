// Hands each key to the part of the page that has the focus, and lists the keys.

import { h, terms } from "./dom.js";

/** How many lines a key of movement goes down, if it is one. */
export const stepOf = (key, page, all) =>
  ({
    ArrowDown: 1,
    j: 1,
    ArrowUp: -1,
    k: -1,
    PageDown: page,
    PageUp: -page,
    End: all,
    Home: -all,
  })[key];

/** The place among `count` that a key leads to from `index`, or null. */
export function placeAfter(key, index, count, page) {
  const step = stepOf(key, page, count);
  return step && count ? Math.max(0, Math.min(count - 1, index + step)) : null;
}

/** A dialog that lists rows of [key names, meaning]. */
export function keysDialog(bindings) {
  const caps = (names) => names.map((name) => h("kbd", {}, name.replace("Arrow", "")));
  const dialog = h(
    "dialog",
    { onclick: () => dialog.close() },
    h("h3", {}, "Keys"),
    terms(bindings.map(([names, meaning]) => [caps(names), meaning])),
  );
  return dialog;
}

/**
 * Each of `parts` has an `element`, and a `press(key)` that says if it used the
 * key. `home` is the part that has the keys when no other has the focus. A key
 * that is left over goes to `bindings`: rows of [key names, meaning, action].
 */
export function listenForKeys(parts, home, bindings) {
  addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("input")) {
      if (event.key === "Escape") home.focus();
      return;
    }
    if (event.key === "Enter" && target.matches("button, summary")) return;
    const isShifted = event.shiftKey && event.key.startsWith("Arrow");
    const key = isShifted ? `Shift+${event.key}` : event.key;
    const part = parts.find(({ element }) => element.contains(target)) ?? home;
    const [names, , act] = bindings.find((row) => row[2] && row[0].includes(key)) ?? [];
    if (!part.press(key)) {
      if (!act) return;
      act(names.indexOf(key));
    }
    event.preventDefault();
  });
}
