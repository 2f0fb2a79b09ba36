// The panes: their widths, the keys that act on them, finding, and following a line.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const {
  addressOf, assertInView, assertSome, find, LARGE, linesOf, openLink, pageTest, press, SMALL, textOf,
} = require("./browser.js");

const widthOf = async (page, selector) => (await page.locator(selector).boundingBox()).width;
const property = (page, selector, name) => page.locator(selector).evaluate((element, key) => element[key], name);

/** For each open pane, the share of its lines of code that end inside it. */
function wholeShares() {
  return [...document.querySelectorAll(".pane:not(.folded) .list")].map((list) => {
    const texts = [...list.querySelectorAll(".row:not(.dim) .text")];
    const { right } = list.getBoundingClientRect();
    return texts.filter((text) => text.getBoundingClientRect().right <= right).length / texts.length;
  });
}

pageTest("most lines are whole", "spill.html", async (page) => {
  const shares = await page.evaluate(wholeShares);
  assert.equal(shares.length, page.viewportSize().width > SMALL.width ? 4 : 2);
  assert.ok(shares.every((share) => share >= 0.75), `${shares}`);
  assert.ok((await page.locator("#sass .list").boundingBox()).height >= 15 * 19);
}, [SMALL, LARGE]);

pageTest("a folded pane opens on its lit line", "spill.html#source=gemm.cu:27", async (page) => {
  assert.ok(await page.locator("#ptx .list").isHidden());
  await page.getByRole("button", { name: "PTX", exact: true }).click();
  assertSome(await linesOf(page, "ptx", ".lit"), /fma/);
  assert.ok(await page.locator("#sass .list").isVisible());
});

pageTest("panes resize by dragging and by keys", "spill.html#source=gemm.cu:13", async (page) => {
  const before = await widthOf(page, "#source");
  const { x, y } = await page.getByRole("separator", { name: "Resize Source" }).boundingBox();
  await page.mouse.move(x + 2, y + 50);
  await page.mouse.down();
  await page.mouse.move(x - 148, y + 50);
  await page.mouse.up();
  const dragged = await widthOf(page, "#source");
  assert.ok(Math.abs(before - 150 - dragged) < 2, `${before} became ${dragged}`);
  await press(page, ">");
  assert.ok((await widthOf(page, "#source")) > dragged + 20);

  const side = await widthOf(page, "aside");
  await page.getByRole("separator", { name: "side bar" }).press("ArrowRight");
  assert.ok((await widthOf(page, "aside")) > side);
}, [SMALL, LARGE]);

pageTest("a pane pans by keys", "spill.html#ir=9", async (page) => {
  await press(page, "Shift+ArrowRight");
  assert.ok((await property(page, "#ir .list", "scrollLeft")) > 0);
  assert.equal(await textOf(page, "#ir .row.chosen .label"), "9");
  await press(page, "H");
  assert.equal(await property(page, "#ir .list", "scrollLeft"), 0);
});

pageTest("keys act on the part that has the focus", "spill.html#finding=1", async (page) => {
  await page.locator(".card.finding .lead").click();
  await press(page, "PageDown");
  assert.match(await addressOf(page), /finding=1$/);
  assert.ok((await property(page, ".cards", "scrollTop")) > 0);
  await press(page, "ArrowRight");
  assert.match(await addressOf(page), /finding=1&tab=kernel$/);
  await press(page, "i", "PageDown");
  assert.match(await addressOf(page), /sass=0x\w+$/);

  await page.locator(".findings .entry").first().click();
  await press(page, "ArrowDown");
  assert.match(await addressOf(page), /finding=2$/);
  await page.locator("#source .list").focus();
  await press(page, "ArrowDown");
  assert.match(await addressOf(page), /source=gemm.cu:\d+$/);
});

pageTest("Find says what it found, or that it found nothing", "report.html", async (page) => {
  await find(page, "lds");
  assert.equal(await textOf(page, ".finder [role=status]"), "1 of 1 in SASS");
  await find(page, "ld.shared");
  assert.equal(await textOf(page, ".finder [role=status]"), "1 of 1 in PTX");
  await assertInView(page, "#ptx .row.chosen");
  await find(page, "zebra");
  assert.equal(await textOf(page, ".finder [role=status]"), "No match");
  await page.getByLabel("Search kernels").fill("zebra");
  assert.ok(await page.getByText("No kernel matches.").isVisible());
});

/** The links from which the right arrow does not come to SASS. */
const deadEnds = (links) =>
  links.filter((link) => {
    history.replaceState(null, "", `#${link}`);
    dispatchEvent(new PopStateEvent("popstate"));
    for (let step = 0; step < 3; ++step)
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    return !location.hash.includes("&sass=");
  });

pageTest("every line can be followed to SASS", "several.html", async (page) => {
  const [, json] = readFileSync("several.html", "utf8").match(/id="report">([^<]*)/);
  const [{ ir, ptx }] = JSON.parse(json).kernels;
  const links = [
    [1, 2, 3, 4].map((line) => `source=first.cu:${line}`),
    ir.map(({ line }) => `ir=${line}`),
    ptx.map(({ line }) => `ptx=${line}`),
  ];
  assert.deepEqual(await page.evaluate(deadEnds, links.flat()), []);
});

pageTest("a line with no code leads to the line that uses it", "report.html#kernel=columns", async (page) => {
  await find(page, "cvta.to.global");
  assert.match(await textOf(page, ".selection"), /none of its own; its result goes into line \d+/);
  await press(page, "ArrowRight");
  assert.match(await textOf(page, ".notice"), /PTX line \d+ has no code of its own.*uses its result/);
  await assertInView(page, "#sass .row.chosen");

  await openLink(page, "source=kernels.cu:9");
  await press(page, "ArrowRight");
  assert.match(await textOf(page, ".notice"), /Source line 9 has no code of its own. This is from line 10/);
});

pageTest("a binary's PTX leads to its source", "profile.html#kernel=transpose", async (page) => {
  await find(page, "ld.shared");
  assertSome(await linesOf(page, "source", ".lit"), /= tile\[threadIdx.x\]/);
  await press(page, "ArrowLeft");
  assert.match(await addressOf(page), /source=profiled.cu:10$/);
});
