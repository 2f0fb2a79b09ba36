// The bars between the parts of the page, which are dragged to resize them.

import { h } from "./dom.js";

const KEY_PIXELS = 40;

const AXES = {
  x: { orientation: "vertical", pointer: "clientX", edge: "left", keys: ["ArrowLeft", "ArrowRight"] },
  y: { orientation: "horizontal", pointer: "clientY", edge: "top", keys: ["ArrowUp", "ArrowDown"] },
};

/** `move(pixels)` hears that the bar should go right or down along `axis`. */
export function splitter(axis, label, move) {
  const { orientation, pointer, edge, keys } = AXES[axis];
  const distance = (event) => event[pointer] - bar.getBoundingClientRect()[edge];
  let grip = 0;
  const bar = h(`div.splitter.${orientation}`, {
    role: "separator",
    tabindex: 0,
    "aria-label": label,
    "aria-orientation": orientation,
    // A drag neither selects text nor takes the keys from their pane.
    onmousedown: (event) => event.preventDefault(),
    onpointerdown: (event) => {
      grip = distance(event);
      bar.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => {
      if (bar.hasPointerCapture(event.pointerId)) move(distance(event) - grip);
    },
    onkeydown: (event) => {
      if (!keys.includes(event.key) || event.altKey) return;
      move(event.key === keys[0] ? -KEY_PIXELS : KEY_PIXELS);
      event.stopPropagation();
    },
  });
  return bar;
}
