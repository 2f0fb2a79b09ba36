// What the cards say: fixes, costs, variants, histories, profiles and failures.

const assert = require("node:assert/strict");
const {
  assertInView, assertSome, find, LARGE, linesOf, openLink, openTab, pageTest, press, reload, SMALL, textOf,
} = require("./browser.js");

// The line has a character of two bytes before the edit.
pageTest("a fix shows its edit, and leads to the line", "report.html#kernel=columns", async (page) => {
  assert.match(await textOf(page, ".fix .went code"), /32\u00d732 .* tile\[32\]\[PITCH\];$/);
  assert.match(await textOf(page, ".fix .came code"), /32\u00d732 .* tile\[32\]\[PITCH \+ 1\];$/);
  await assertInView(page, ".fix .came");
  await page.locator(".fix").getByRole("button", { name: "kernels.cu:4" }).click();
  assertSome(await linesOf(page, "source", ".chosen"), /__shared__/);
}, [SMALL, LARGE]);

pageTest("a search's variants are a chart of times", "search.html", async (page) => {
  assert.deepEqual(await page.locator(".fix .signed .sign").allTextContents(), ["+", " "]);
  await openTab(page, "Kernel");
  await assertInView(page, ".variants .bar.faster");
  const widthOf = async (hasText) =>
    (await page.locator(".variants tr", { hasText }).first().locator(".bar").boundingBox()).width;
  const ratio = (await widthOf("as compiled")) / (await widthOf("unrolled by 8"));
  assert.ok(ratio > 3 && ratio < 7, `${ratio}`);
  assert.match(await textOf(page, ".card.variants"), /unrolled by 8\s+\d+ \u00b5s\s+[3-6]\.\d\d\u00d7/);
  await openTab(page, "Run");
  assert.match(await textOf(page, ".card.passes"), /loop-reduce\s+1 of 1/);
});

pageTest("times from a GPU take the place of the estimates", "timed.html#tab=kernel", async (page) => {
  const chart = await textOf(page, ".card.variants");
  assert.match(chart, /as timed/);
  assert.match(chart, /unrolled by 8\s+400 \u00b5s\s+2\.00\u00d7\s+\d+\s+same/);
});

pageTest("the cost shows by line and by pass", "spill.html#tab=kernel", async (page) => {
  assert.match(await textOf(page, ".by-line .bars"), /^gemm.cu:27\s+\d\d%/);
  assert.match(await textOf(page, ".by-pass .bars"), /licm\s+[\d.]+%/);
  await assertInView(page, ".by-pass .link");
  await page.locator(".by-line .link").first().click();
  assert.match(await textOf(page, "#source .row.chosen .heat"), /\d\d%/);
  await openTab(page, "Kernel");
  await page.locator(".by-pass").getByRole("button", { name: "spills" }).click();
  assertSome(await linesOf(page, "sass", ".lit"), /^LDL/);
});

pageTest("a spill has the history of the spilled value", "spill.html", async (page) => {
  assert.match(await textOf(page, ".history"), /^History of the spilled value[^]*licm[^]*ptxas (spilled|reloaded) it/);
  const [, offset, ptx] = (await textOf(page, ".history")).match(/value at (\w+)[^]*back end wrote\s+(.*)/);
  await openLink(page, `sass=${offset}`);
  await press(page, "ArrowLeft");
  assert.equal((await linesOf(page, "ptx", ".chosen"))[0].trim(), ptx);
}, [SMALL, LARGE]);

pageTest("a history needs no listing of the IR", "triton.html#kernel=columns", async (page) => {
  assert.ok(await page.locator("#ir").isHidden());
  await find(page, "FMUL");
  assert.match(await textOf(page, ".history"), /tritongpu-coalesce[^]*mlir[^]*licm moved[^]*optimizer[^]*FMUL/);
});

pageTest("a finding says what nvcc does, and what silenced it", "triton.html#kernel=columns", async (page) => {
  assert.match(await textOf(page, ".card.finding"), /nvcc's code has it too/);
  assert.match(await textOf(page, ".findings .entry:last-child"), /silenced by the settings/);
  await openLink(page, "kernel=every<32>");
  assert.match(await textOf(page, ".card.finding"), /nvcc's code does not have it/);
});

pageTest("a profile names its hottest instructions", "profile.html#kernel=transpose&tab=profile", async (page) => {
  const rows = await page.locator(".hottest tr:has(td)").allInnerTexts();
  const shares = rows.map((row) => Number(row.match(/(\d+)%/)[1]));
  assert.deepEqual(shares, shares.toSorted((a, b) => b - a));
  assertSome(rows, /0280\s+LDS R11, \[R14\]\s+profiled.cu:10\s+16%\s+barrier/);
  await assertInView(page, ".hottest .link");
  await page.locator(".hottest").getByRole("button", { name: "0280" }).click();
  assert.deepEqual(await linesOf(page, "sass", ".chosen"), ["LDS R11, [R14]"]);
});

pageTest("an input that failed is shown", "several.html", async (page) => {
  assert.match(await textOf(page, ".card.failure"), /broken.cu:1:1: error: unknown type name 'no_such_type'/);
  await assertInView(page, ".card.failure h3");
  assert.doesNotMatch(await textOf(page, ".findings"), /No findings\./);
  await openTab(page, "Kernel");
  assert.match(await textOf(page, ".notice.failed"), /^broken.cu failed/);
  await page.getByRole("button", { name: "See why" }).click();
  assert.ok(await page.locator(".card.failure").isVisible());
});

pageTest("kernels of one name show their file", "several.html", async (page) => {
  assert.deepEqual(await page.locator(".kernels .file").allInnerTexts(), ["first.cu", "second.cu"]);
  await page.locator(".kernels .row", { hasText: "second.cu" }).click();
  await reload(page);
  assert.equal(await textOf(page, ".title .file"), "second.cu");
});
