// The address: Back, the links that a reader types, and those that lead nowhere.

const assert = require("node:assert/strict");
const {
  addressOf, assertInView, clickLine, goBack, LARGE, linesOf, openLink, openTab, pageTest, press, SMALL, textOf,
} = require("./browser.js");

const chosenLabel = (page, pane) => textOf(page, `#${pane} .row.chosen .label`);

pageTest("Back returns to each earlier choice", "report.html", async (page) => {
  await clickLine(page, "source", "__syncthreads");
  await openTab(page, "Kernel");
  await page.locator(".loops").getByRole("button", { name: "kernels.cu:10" }).click();
  await page.locator(".kernels .row", { hasText: "every<1>" }).click();

  await goBack(page);
  assert.equal(await textOf(page, "h1"), "columns");
  assert.match(await textOf(page, ".selection"), /Loop at kernels.cu:10/);
  await goBack(page);
  assert.ok(await page.locator(".loops").isVisible());
  await goBack(page);
  assert.match(await textOf(page, ".selection"), /__syncthreads/);
  await goBack(page);
  assert.match(await textOf(page, ".card.finding"), /bank conflict/);
}, [SMALL, LARGE]);

pageTest("a run of arrow keys is one step back", "report.html#sass=0x20", async (page) => {
  await press(page, "j", "j", "j");
  assert.equal(await chosenLabel(page, "sass"), "0050");
  await goBack(page);
  assert.equal(await chosenLabel(page, "sass"), "0020");
});

pageTest("what the page prints is a link", "report.html#sass=0x0420", async (page) => {
  assert.equal(await chosenLabel(page, "sass"), "0420");
  await assertInView(page, "#sass .row.chosen");
  await openLink(page, "sass=00A0");
  assert.equal(await chosenLabel(page, "sass"), "00a0");
  await openLink(page, "source=kernels.cu:12");
  assert.equal(await chosenLabel(page, "source"), "12");
  assert.match(await addressOf(page), /#kernel=columns&source=kernels.cu:12$/);

  // The line is in another kernel.
  await openLink(page, "source=Inputs/kernels.cu:19:3");
  assert.match(await textOf(page, "h1"), /^every/);
  await openLink(page, "kernel=every<32>&ir=3");
  assert.equal(await textOf(page, "h1"), "every<32>");
  await assertInView(page, "#ir .row.chosen");
  assert.ok(await page.getByRole("alert").isHidden());
});

pageTest("a link to what the page lacks says so", "report.html#kernel=rows", async (page) => {
  assert.equal(await textOf(page, ".notice"), "This page has no kernel rows.");
  for (const field of ["sass=0x0424", "source=other.cu:12", "source=kernels.cu:99", "finding=9", "pass=none", "line=3"]) {
    await openLink(page, `kernel=columns&${field}`);
    assert.equal(await textOf(page, ".notice"), `columns has no ${field}.`);
    assert.deepEqual(await linesOf(page, "sass", ".lit"), []);
    assert.ok((await addressOf(page)).endsWith(field));
  }
  await press(page, "n");
  assert.ok(await page.getByRole("alert").isHidden());
});

pageTest("a diff has links and Back too", "diff.html#kernel=columns&row=9999", async (page) => {
  assert.equal(await textOf(page, ".notice"), "columns has no row=9999.");
  await openLink(page, "sass=0x0020");
  assert.equal(await textOf(page, ".aligned .row.chosen .side:last-child .label"), "0020");
  await page.locator(".entry").first().click();
  await goBack(page);
  assert.equal(await textOf(page, ".aligned .row.chosen .side:last-child .label"), "0020");
});
