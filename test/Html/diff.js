// The page of a diff: regressions, their causes and fixes, and cures.

const assert = require("node:assert/strict");
const {
  assertInView, assertSome, clickLine, find, LARGE, linesOf, openTab, pageTest, press, SMALL, textOf,
} = require("./browser.js");

const chosenOpcodes = async (page) => (await linesOf(page, "aligned", ".chosen")).map((text) => text.split(" ")[0]);

pageTest("a regression has its reason, proof, fix and source", "diff.html", async (page) => {
  assert.match(await textOf(page, ".card.change"), /regression[^]*source's index[^]*proof\s+with 1 element of padding[^]*sum \* scale/);
  assert.match(await textOf(page, ".fix .came"), /PITCH \+ 1/);
  await assertInView(page, ".fix .came");
  assertSome(await linesOf(page, "source", ".chosen"), /sum \* scale \+ tile/);
  assert.deepEqual(await chosenOpcodes(page), ["LDS", "LDS"]);
}, [SMALL, LARGE]);

pageTest("a diff's rows are stepped through, found, panned and led to", "diff.html", async (page) => {
  await press(page, "Home", "n");
  assert.ok(await page.locator(".row.chosen :is(.old, .new, .moved)").count());
  await find(page, "BAR.");
  assertSome(await linesOf(page, "source", ".chosen"), /__syncthreads/);
  const left = async () => (await page.locator(".aligned .row.chosen .keyword").first().boundingBox()).x;
  const before = await left();
  await press(page, "L");
  assert.ok((await left()) < before);
  await clickLine(page, "source", "gain * bias");
  assertSome(await linesOf(page, "aligned", ".lit"), /^FMUL/);
});

pageTest("a slower kernel leads into the loop that changed", "cause.html#tab=run", async (page) => {
  await page.locator(".entry", { hasText: "estimated time" }).click();
  await assertInView(page, ".aligned .row.chosen");
  assert.ok(await page.locator(".aligned .row.chosen :is(.old, .new, .moved) .nest").count());
  assertSome(await linesOf(page, "aligned", ".lit"), /^FFMA/);
  assert.equal(await page.locator(".aligned .row.lit:not(:has(.nest))").count(), 0);
  assert.match(await textOf(page, ".card.change"), /loop-unroll[^]*confirmed[^]*same SASS/);
});

pageTest("a diff shows its cause, and the IR around that run", "cause.html#tab=kernel", async (page) => {
  assert.match(await textOf(page, ".card.difference"), /time[^]*loop-unroll[^]*confirmed[^]*same SASS/);
  assert.match(await textOf(page, ".card.run h3"), /before and after loop-unroll/);
  assertSome(await page.locator(".card.run .came").allTextContents(), /load float/);
  await openTab(page, "Run");
  assert.match(await textOf(page, ".cards"), /old[^]*new[^]*-O2/);
});

pageTest("a cure reads as one, with its price", "cure.html", async (page) => {
  assert.match(await textOf(page, ".findings .entry.chosen"), /^cured\s+spill/);
  assert.match(await textOf(page, ".card.change"), /No longer there: \d+ spill reloads[^]*price\s+occupancy is 25%[^]*licm/);
  await assertInView(page, ".card.change dd .link");
  assert.equal(await page.locator(".fix").count(), 0);
  assert.match(await textOf(page, ".source-edits"), /-\s+extern.*256, 4[^]*\+\s+extern.*256, 2/);
  assert.match(await textOf(page, "#source h2"), /Source, old/);
  assert.match((await chosenOpcodes(page)).join(), /^(LDL|STL)[.\w]*$/);
  assert.ok(await page.locator(".aligned .row.chosen .nest").count());
  await page.locator(".card.change").getByRole("button", { name: "occupancy" }).click();
  assert.match(await textOf(page, ".findings .entry.chosen"), /^price\s+occupancy/);
});

pageTest("a side may be a baseline", "baseline.html", async (page) => {
  assert.match(await textOf(page, ".aligned h2"), /old[^]*without registers[^]*new/);
  assert.deepEqual(await chosenOpcodes(page), ["LDS", "LDS"]);
  await press(page, "j");
  assert.match(await textOf(page, ".history"), /History of new/);
  for (const tab of ["Kernel", "Run"]) await openTab(page, tab);
});
