// Opens pages in Chromium for a test, which fails if a page logs an error or
// asks for anything but its own file.

const assert = require("node:assert/strict");
const { after, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

// One tab serves every test, as each new one costs a process.
const launched = chromium.launch({ executablePath: process.env.CHROMIUM });
const tab = launched.then((browser) => browser.newPage());
after(async () => (await launched).close());
let visits = 0;

/** A laptop's window, in which panes fold, and one with room for all four. */
const SMALL = { width: 1280, height: 720 };
const LARGE = { width: 2200, height: 800 };

/** Waits until the page has heard of its last scroll or change of size, and has drawn its rows. */
const nextFrame = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** The page is asked, as `page.url()` may still be the address before the last key. */
const addressOf = (page) => page.evaluate(() => location.href);

async function reload(page) {
  const address = await addressOf(page);
  await page.waitForURL(({ href }) => href === address);
  await page.reload({ timeout: 0 });
  await nextFrame(page);
}

/** Runs `check(page)` on the page `file`, which may end in a fragment. */
function pageTest(name, file, check, sizes = [SMALL]) {
  for (const size of sizes) testAtSize(name, file, check, size);
}

function testAtSize(name, file, check, size) {
  test(`${name}, at ${size.width}x${size.height}`, async (context) => {
    const page = await tab;
    await page.setViewportSize(size);
    const [path, fragment = ""] = file.split(/(?=#)/);
    // A new query loads the page afresh.
    const url = `${pathToFileURL(path)}?${++visits}`;
    const faults = [];
    const listeners = Object.entries({
      pageerror: (error) => faults.push(error.stack || error.message),
      console: (message) => faults.push(message.text()),
      request: (request) => request.url().split("#")[0] === url || faults.push(request.url()),
    });
    for (const [event, listener] of listeners) page.on(event, listener);
    try {
      await page.goto(url + fragment, { timeout: 0 });
      await nextFrame(page);
      // A page that did not start would only time out.
      if (!faults.length) await check(page, context);
    } finally {
      for (const [event, listener] of listeners) page.off(event, listener);
      assert.deepEqual(faults, []);
    }
  });
}

/** The code on the rows of a pane that match `state`, such as ".lit". */
async function linesOf(page, pane, state = "") {
  await nextFrame(page);
  return page.locator(`#${pane} .row${state} .text`).allTextContents();
}

const textOf = (page, selector) => page.locator(selector).first().innerText();

/** Checks that one of `lines` matches. */
function assertSome(lines, pattern) {
  assert.ok(lines.some((line) => pattern.test(line)), `no ${pattern} in ${lines.join("\n")}`);
}

const clickLine = (page, pane, hasText) => page.locator(`#${pane} .row`, { hasText }).first().click();

const openTab = (page, name) => page.getByRole("tab", { name }).click();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await nextFrame(page);
}

async function find(page, text) {
  await press(page, "f");
  await page.keyboard.insertText(text);
  await press(page, "Enter", "Escape");
}

/** Runs `action` in the page, and waits until the page has followed its new address. */
const navigate = (page, action, argument) =>
  page.evaluate(`new Promise((done) => {
    addEventListener("popstate", () => done(), { once: true });
    (${action})(${JSON.stringify(argument)});
  })`);

const openLink = (page, fields) => navigate(page, (hash) => (location.hash = hash), fields);

const goBack = (page) => navigate(page, () => history.back());

/** Checks that the reader can see an element without scrolling. */
async function assertInView(page, selector) {
  const isSeen = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + Math.min(width / 2, 40), y + height / 2));
  };
  assert.ok(await page.locator(selector).first().evaluate(isSeen), `${selector} is out of view`);
}

module.exports = {
  addressOf, assertInView, assertSome, clickLine, find, goBack, LARGE, linesOf, openLink, openTab, pageTest, press,
  reload, SMALL, textOf,
};
