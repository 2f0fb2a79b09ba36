// Writes numbers and names for a reader.

export const hex = (offset) => offset.toString(16).padStart(4, "0");

export const figure = (value) =>
  value.toLocaleString("en-US", { maximumFractionDigits: 1 });

export const counted = (count, noun) =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) =>
  `${(100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0)}%`;

export const place = (source) =>
  source ? `${source.file.split("/").pop()}:${source.line}` : "";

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
