// Opens pages in Chromium for a test, which fails if a page logs an error or
// asks for anything but its own file.

const assert = require("node:assert/strict");
const { after, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

// One tab serves every test, as each new one costs a process.
const launched = chromium.launch({ executablePath: process.env.CHROMIUM });
const tab = launched.then((browser) => browser.newPage({ viewport: { width: 1600, height: 1000 } }));
after(async () => (await launched).close());
let visits = 0;

/** Runs `check(page)` on the page `file`, which may end in a fragment. */
function pageTest(name, file, check) {
  test(name, async (context) => {
    const page = await tab;
    const [path, fragment = ""] = file.split(/(?=#)/);
    // A new query loads the page afresh.
    const url = `${pathToFileURL(path)}?${++visits}`;
    const faults = [];
    const listeners = Object.entries({
      pageerror: (error) => faults.push(error.stack),
      console: (message) => faults.push(message.text()),
      request: (request) => request.url().split("#")[0] === url || faults.push(request.url()),
    });
    for (const [event, listener] of listeners) page.on(event, listener);
    try {
      await page.goto(url + fragment, { timeout: 0 });
      await check(page, context);
    } finally {
      for (const [event, listener] of listeners) page.off(event, listener);
      assert.deepEqual(faults, []);
    }
  });
}

/** The code on the rows of a pane that match `state`, such as ".lit". */
const linesOf = (page, pane, state = "") =>
  page.locator(`#${pane} .row${state} .text`).allTextContents();

const textOf = (page, selector) => page.locator(selector).first().innerText();

/** Checks that one of `lines` matches. */
function assertSome(lines, pattern) {
  assert.ok(lines.some((line) => pattern.test(line)), `no ${pattern} in ${lines.join("\n")}`);
}

module.exports = { assertSome, linesOf, pageTest, textOf };
