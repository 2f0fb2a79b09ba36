// What a reader does with a report: chooses lines and findings, and reads the charts.

const assert = require("node:assert/strict");
const {
  addressOf, assertSome, clickLine, find, LARGE, linesOf, openTab, pageTest, press, reload, textOf,
} = require("./browser.js");

const kernelNames = (page) => page.locator(".kernels .name").allTextContents();

async function assertSharedLoadLit(page) {
  assertSome(await linesOf(page, "source", ".lit"), /sum \* scale \+ tile/);
  assertSome(await linesOf(page, "ir", ".lit"), /load float, ptr/);
  assertSome(await linesOf(page, "ptx", ".lit"), /ld\.shared/);
  assertSome(await linesOf(page, "sass", ".lit"), /^LDS/);
  assert.ok(!(await linesOf(page, "sass", ".lit")).some((line) => /STG|BAR/.test(line)));
}

pageTest("a line of any pane lights its relatives in all", "report.html#kernel=columns", async (page) => {
  const lines = { source: "sum * scale", ir: /load float/, ptx: "ld.shared", sass: "LDS" };
  for (const [pane, text] of Object.entries(lines)) {
    await page.locator(".finding, .entry").first().click();
    await page.locator(`#${pane} .row.lit`, { hasText: text }).first().click();
    assert.equal(await page.locator(".pane .row.chosen").count(), 1);
    assert.equal((await linesOf(page, pane, ".chosen")).length, 1);
    await assertSharedLoadLit(page);
  }
  await clickLine(page, "source", "__syncthreads");
  assert.match((await linesOf(page, "sass", ".lit")).join(), /^BAR[^,]*$/);
  await press(page, "Escape");
  assert.equal(await page.locator(".row.lit").count(), 0);
}, [LARGE]);

pageTest("a history has each pass, and the text after it", "report.html#kernel=columns", async (page) => {
  await find(page, "FMUL");
  assert.match(await textOf(page, ".history"), /fmul[^]*licm moved[^]*mul\.(rn\.)?f32[^]*FMUL/);
  await page.locator(".history").getByRole("button", { name: "licm" }).first().click();
  assertSome(await linesOf(page, "source", ".lit"), /gain \* bias/);
});

pageTest("a finding leads to its evidence, fix and picture", "report.html#kernel=columns", async (page) => {
  await page.locator(".findings .entry", { hasText: "bank-conflict" }).click();
  await assertSharedLoadLit(page);
  assert.match(await textOf(page, ".card.finding"), /cause[^]*proof[^]*evidence/);
  assert.match(await textOf(page, ".card.fix"), /compiled and checked/);

  // All 32 words stand under one bank.
  const columns = await page.locator(".access .word.bad").evaluateAll((words) => words.map((w) => w.getAttribute("x")));
  assert.deepEqual([columns.length, new Set(columns).size], [32, 1]);

  await page.locator(".evidence .link").last().click();
  assert.match((await linesOf(page, "sass", ".chosen"))[0], /^LDS/);
}, [LARGE]);

pageTest("the charts describe the kernel", "report.html#kernel=columns", async (page) => {
  assert.match(await textOf(page, ".track"), /live registers, at most \d+/);
  assert.ok(await page.locator(".track rect.loop").count());
  await openTab(page, "Kernel");
  assert.ok(await page.locator(".occupancy svg .here").isVisible());
  await page.locator(".loops").getByRole("button", { name: "kernels.cu:10" }).click();
  assertSome(await linesOf(page, "sass", ".lit"), /^FFMA/);
  await openTab(page, "Kernel");
  const opcode = await textOf(page, ".mix .link");
  await page.locator(".mix .link").first().click();
  assert.ok((await linesOf(page, "sass", ".lit")).every((line) => line.includes(opcode)));
  await page.locator(".track svg").click({ position: { x: 1, y: 20 } });
  assert.equal(await textOf(page, "#sass .row.chosen .label"), "0000");
});

pageTest("kernels are searched, and accesses drawn as sectors", "report.html", async (page) => {
  assert.equal((await kernelNames(page)).length, 3);
  await press(page, "/");
  await page.keyboard.type("every");
  assert.deepEqual((await kernelNames(page)).sort(), ["every<1>", "every<32>"]);
  for (const [name, sectors] of [["every<32>", 32], ["every<1>", 4]]) {
    await page.locator(".kernels .row", { hasText: name }).click();
    assert.equal(await textOf(page, "h1"), name);
    await clickLine(page, "sass", "LDG");
    assert.equal(await page.locator(".access .sector").count(), sectors);
  }
});

pageTest("the keys move, and the address keeps the place", "report.html#kernel=columns&sass=0x20", async (page) => {
  await press(page, "j");
  assert.equal(await textOf(page, "#sass .row.chosen .label"), "0030");
  await find(page, "LDS");
  await press(page, "ArrowLeft");
  await reload(page);
  assert.match((await linesOf(page, "ptx", ".chosen"))[0], /ld\.shared/);
  await press(page, "2");
  assert.ok(await page.locator("#ir .list").isHidden());
  await press(page, "n");
  assert.match(await addressOf(page), /finding=1$/);
  await press(page, "?");
  assert.ok(await page.getByRole("dialog").isVisible());
}, [LARGE]);

pageTest("the theme follows the system, and can be changed", "report.html", async (page) => {
  const red = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)));
  assert.ok((await red()) > 192);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await red()) < 64);
  await page.getByRole("button", { name: "Theme" }).click();
  assert.ok((await red()) > 192);
  await page.emulateMedia({ colorScheme: "light" });
});

pageTest("a profile gives heat, and a binary has no IR pane", "profile.html#kernel=transpose", async (page) => {
  assert.ok(await page.locator("#ir").isHidden());
  assert.ok(await page.locator(".track .hotspot").count());
  assertSome(await page.locator("#sass .heat").allTextContents(), /\d%/);
  assert.match(await textOf(page, ".card.finding"), /of stall samples/);
  await openTab(page, "Profile");
  assert.match(await textOf(page, ".cards"), /Limited by memory[^]*By line/);
});

async function assertNoMarkupRan(page) {
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(await page.locator("img").count(), 0);
}

pageTest("markup in the source is text", "report.html#kernel=columns", async (page) => {
  assertSome(await linesOf(page, "source"), /^\/\/ <\/script><script>window\.ran = 1<\/script> <!-- <img .* &amp;$/);
  await assertNoMarkupRan(page);
});

for (const file of ["markup.html", "markup-diff.html"])
  pageTest(`markup in every field of ${file} is text`, `${file}#kernel=columns`, async (page) => {
    await page.locator(".findings .entry").first().click();
    for (const part of ["h1", ".findings", ".cards"])
      assert.match(await page.locator(part).textContent(), /<img src=x/);
    for (const tab of await page.locator(".tabs button:enabled").all()) {
      await tab.click();
      await assertNoMarkupRan(page);
    }
    await assertNoMarkupRan(page);
  });

/** Scrolls the SASS pane from end to end, with new rows in each frame. */
async function scrollThrough(frames) {
  const list = document.querySelector("#sass .list");
  for (let frame = 1; frame <= frames; ++frame) {
    list.scrollTop = (list.scrollHeight * frame) / frames;
    await new Promise(requestAnimationFrame);
  }
}

/** The processor time that `action` takes on the page's own thread. */
async function milliseconds(page, action) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await action();
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
}

pageTest("50,000 instructions take a screenful of rows", "long.html", async (page, context) => {
  const frames = 30;
  const opening = await milliseconds(page, () => reload(page));
  const scrolling = await milliseconds(page, () => page.evaluate(scrollThrough, frames));
  context.diagnostic(`${opening.toFixed()} ms to open, ${(scrolling / frames).toFixed(1)} ms a frame`);
  assert.equal(await page.locator("#sass .label").last().innerText(), (16 * 49999).toString(16));
  await clickLine(page, "source", "sum * scale");
  await assertSharedLoadLit(page);
  assert.ok((await page.locator("*").count()) < 6000);
}, [LARGE]);
