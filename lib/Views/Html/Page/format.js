// Writes numbers and names for a reader.

export const hex = (offset) => offset.toString(16).padStart(4, "0");

export const figure = (value) =>
  value.toLocaleString("en-US", { maximumFractionDigits: 1 });

export const counted = (count, noun) =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The least share that `percent` does not round to nothing. */
export const LEAST_SHARE = 0.001;

export const percent = (share) =>
  `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;

export function duration(us) {
  const [value, unit] = us >= 1e6 ? [us / 1e6, "s"] : us >= 1e3 ? [us / 1e3, "ms"] : [us, "\u00b5s"];
  return `${value.toLocaleString("en-US", { maximumSignificantDigits: 3 })} ${unit}`;
}

export const times = (ratio) => `${ratio.toFixed(2)}\u00d7`;

export const baseName = (path) => path.split("/").pop();

export const place = (source) => (source ? `${baseName(source.file)}:${source.line}` : "");

/** "LDG" for LDG.E.128. */
export const operationOf = (instruction) => instruction.opcode.split(".")[0];

export const spaced = (key) => key.replaceAll("_", " ");

/** A kernel's name without its return type and parameters. */
export const shortName = (kernel) =>
  (kernel.demangled || kernel.name)
    .replace(/^void |\(anonymous namespace\)::/g, "")
    .replace(/\([^()]*\)$/, "");

export const occupancyShare = (kernel) =>
  kernel.occupancy?.max_warps
    ? Math.floor((100 * kernel.occupancy.warps) / kernel.occupancy.max_warps) / 100
    : null;

/** "licm", "loop-unroll (missed)", "ptxas". */
export const culprit = (origin) =>
  (origin.pass ?? origin.stage) + (origin.missed ? " (missed)" : "");
