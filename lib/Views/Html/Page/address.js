// Keeps the choice in the page's address, so that a link leads to a line.

const namesakes = (kernels, name) =>
  [...kernels.keys()].filter((index) => kernels[index].name === name);

/** The index of the kernel that the address names, if any, and its fields. */
export function readAddress(kernels) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const copy = Number(fields.get("copy"));
  return { index: namesakes(kernels, fields.get("kernel"))[copy], fields };
}

export function writeAddress(kernels, index, choice = {}) {
  const { name } = kernels[index];
  const copy = namesakes(kernels, name).indexOf(index);
  const fields = new URLSearchParams({
    kernel: name,
    ...(copy ? { copy } : {}),
    ...choice,
  });
  try {
    history.replaceState(null, "", `#${fields}`.replace(/%2F|%3A/g, decodeURIComponent));
  } catch {
    // A sandboxed frame has no address of its own to keep.
  }
}
