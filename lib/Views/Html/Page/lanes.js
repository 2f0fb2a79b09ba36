// Where the 32 lanes of one access land: in banks, or in sectors.

import { card, h, picture, svg } from "./dom.js";
import { counted, figure } from "./format.js";

const LANES = 32;
const BANK_BYTES = 4;
const SECTOR_BYTES = 32;
const CELL = 14;
const WIDTH = LANES * CELL;
const TARGET_TOP = 62;
const STACK_HEIGHT = 96;

const centre = (column, width = CELL) => (column + 0.5) * width;

function numberedBox(column, y, style) {
  const size = { width: CELL - 1, height: CELL - 1, rx: 2 };
  return [
    svg("rect", { class: style, x: column * CELL + 0.5, y, ...size }),
    svg("text", { class: "tiny", x: centre(column), y: y + 9.5 }, `${column}`),
  ];
}

function wire(lane, x, isBad) {
  const [from, middle] = [centre(lane), (CELL + TARGET_TOP) / 2];
  return svg("path", {
    class: isBad ? "wire bad" : "wire",
    d: `M${from} ${CELL}C${from} ${middle} ${x} ${middle} ${x} ${TARGET_TOP}`,
  });
}

/** Each unit of `size` bytes that `bytes` from `offset` touch. */
function unitsOf(offset, bytes, size) {
  const first = Math.floor(offset / size);
  const count = Math.floor((offset + bytes - 1) / size) - first + 1;
  return Array.from({ length: Math.min(count, LANES) }, (_, step) => first + step);
}

/** A wide access is served a half or a quarter of the warp at a time. */
function drawBanks({ bytes, actual, ideal }, active) {
  const lanesAtOnce = Math.min(LANES, (LANES * BANK_BYTES) / bytes);
  const bankOf = (word) => ((word % LANES) + LANES) % LANES;
  const banks = Array.from({ length: LANES }, () => new Map());
  for (const { lane, offset } of active)
    for (const word of unitsOf(offset, bytes, BANK_BYTES)) {
      const phase = Math.floor(lane / lanesAtOnce);
      banks[bankOf(word)].set(`${phase} ${word}`, phase);
    }
  const stacks = banks.map((words) => [...words.values()]);
  const clashes = (bank, phase) =>
    actual > ideal && stacks[bank].filter((other) => other === phase).length > 1;
  const tallest = Math.max(...stacks.map((stack) => stack.length));
  const height = Math.min(CELL / 2, STACK_HEIGHT / tallest);
  const wires = active.map(({ lane, offset }) => {
    const bank = bankOf(Math.floor(offset / BANK_BYTES));
    return wire(lane, centre(bank), clashes(bank, Math.floor(lane / lanesAtOnce)));
  });
  const words = stacks.map((stack, bank) => [
    numberedBox(bank, TARGET_TOP, "slot"),
    stack.map((phase, level) =>
      svg("rect", {
        class: clashes(bank, phase) ? "word bad" : "word",
        x: bank * CELL + 0.5,
        y: TARGET_TOP + CELL + level * height,
        width: CELL - 1,
        height: 0.8 * height,
      }),
    ),
  ]);
  return [TARGET_TOP + CELL + tallest * height, wires, words];
}

function drawSectors({ bytes, actual, ideal }, active) {
  const touched = active.flatMap(({ offset }) => unitsOf(offset, bytes, SECTOR_BYTES));
  const sectors = [...new Set(touched)].sort((a, b) => a - b);
  const width = WIDTH / sectors.length;
  const scale = (width - 2) / SECTOR_BYTES;
  const box = (style, column, from, to) =>
    svg("rect", {
      class: style,
      x: column * width + 1 + from * scale,
      y: TARGET_TOP,
      width: (to - from) * scale,
      height: 2 * CELL,
    });
  const used = active.map(({ lane, offset }) => {
    const sector = Math.floor(offset / SECTOR_BYTES);
    const [column, from] = [sectors.indexOf(sector), offset - sector * SECTOR_BYTES];
    const to = Math.min(SECTOR_BYTES, from + bytes);
    return [
      box("word", column, from, to),
      wire(lane, column * width + 1 + ((from + to) / 2) * scale, actual > ideal),
    ];
  });
  const boxes = sectors.map((_, column) => box("slot sector", column, 0, SECTOR_BYTES));
  return [TARGET_TOP + 2 * CELL, boxes, used];
}

export function accessCard({ access, opcode, profile }) {
  if (!access || access.actual === null) return null;
  const isShared = access.space === "shared";
  const title = isShared ? "Lanes to banks" : "Lanes to sectors";
  const active = access.lanes
    .map((offset, lane) => ({ lane, offset }))
    .filter(({ offset }) => offset !== null);
  let drawing = null;
  if (active.length && access.bytes > 0) {
    const [height, ...shapes] = (isShared ? drawBanks : drawSectors)(access, active);
    const lanes = access.lanes.map((offset, lane) =>
      numberedBox(lane, 0, offset === null ? "slot idle" : "slot"),
    );
    drawing = picture(title, WIDTH, height, shapes, lanes);
  }
  return card(
    ".access",
    title,
    h(
      "p",
      {},
      `${opcode}: `,
      h("b", {}, counted(access.actual, isShared ? "wavefront" : "sector")),
      ` a warp, for an ideal ${access.ideal}`,
      access.condition && ` (${access.condition})`,
      profile?.actual > 0 && `; measured ${figure(profile.actual)}`,
    ),
    drawing,
    drawing &&
      h(
        "p.faint",
        {},
        isShared
          ? "Under each bank, the words that it serves one at a time."
          : "Each box is a 32-byte sector; its filled part is used.",
      ),
  );
}
