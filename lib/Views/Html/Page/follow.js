// Where a line leads when it is followed to another stage. Many lines have no
// code of their own, and those lead to the code that took their place.

const REGISTER = /%[\w.]+/g;
const DEFINITION = {
  ir: /^\s*(%[\w.]+) =/,
  ptx: /^\s*(?:@\S+\s+)?[a-z][\w.:]*\s+\{?(%[\w.]+)/,
};

/** The first row that uses the result of `row`, or of its users, and passes `test`. */
function userOf(rows, stage, row, test) {
  const resultOf = (at) => rows[at].text.match(DEFINITION[stage])?.[1];
  if (!DEFINITION[stage] || !resultOf(row)) return undefined;
  const values = new Set([resultOf(row)]);
  for (let at = row + 1; at < rows.length; ++at) {
    if (!rows[at].text.match(REGISTER)?.some((name) => values.has(name))) continue;
    if (test(at)) return at;
    values.add(resultOf(at));
  }
  return undefined;
}

/**
 * For a row that gave no SASS, the `row` that stands in for it, and whether that
 * `isUser` of its result or merely near it.
 */
export function standIn(model, stage, row) {
  const compiled = model.compiledRows()[stage];
  const user = userOf(model.rows[stage], stage, row, (at) => compiled.has(at));
  if (user !== undefined) return { row: user, isUser: true };
  const all = [...compiled].sort((a, b) => a - b);
  return { row: all.find((at) => at > row) ?? all.at(-1), isUser: false };
}

/** The `stage` and `row` of the nearest relative in one of `stages`, if any. */
function relativeIn(model, lit, stages, preferred) {
  const stage = stages.find((each) => lit[each].size);
  if (!stage) return null;
  // A row that gave SASS can be followed further.
  const compiled = model.compiledRows()[stage];
  const rows = [preferred(stage), ...[...lit[stage]].sort((a, b) => a - b)].filter((at) => lit[stage].has(at));
  return { stage, row: rows.find((at) => compiled.has(at)) ?? rows[0] };
}

/**
 * Where the lit rows lead among `stages`, which are in order of nearness.
 * `from` is the chosen line, if there is one, and `preferred(stage)` the row
 * that a pane shows. The result has a `detour` if it went through a stand-in.
 */
export function follow(model, lit, from, stages, preferred) {
  const direct = relativeIn(model, lit, stages, preferred);
  if (direct || !from || from.stage === "sass") return direct;
  const detour = standIn(model, from.stage, from.row);
  if (detour.row === undefined) return null;
  const next = relativeIn(model, model.relatives(from.stage, detour.row), stages, preferred);
  return next && { ...next, detour };
}
