const assert = require("node:assert/strict");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
const beside = (name) => path.join(process.env.PAGES, name);
let browser;
before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM })));
after(() => browser.close());

// Runs `steps` on a page, which must raise no error and ask for nothing but itself.
function onPage(title, name, options, steps) {
  test(title, async () => {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
    const address = pathToFileURL(beside(`${name}.html`)).href;
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
    await page.goto(address);
    await steps(page);
    assert.deepEqual(problems, []);
    await page.close();
  });
}

const shown = (page, cells) => page.locator(`#sample-1 .versions ${cells}:visible`).allInnerTexts();
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

onPage("markup in comments stays text", "sample", {}, async (page) => {
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(await page.locator("main :is(script, img, [href^='javascript'])").count(), 0);
  assert.match(await page.innerText("main"), /<\/td><\/table><script>window.ran = true<\/script>/);
});

onPage("the version picker works without JavaScript", "sample", { javaScriptEnabled: false }, async (page) => {
  assert.deepEqual(await shown(page, "td.name"), ["version", "cost", "old_cost", "", "heavy", "level", "name"]);
  await page.click("text=0 to 4");
  assert.deepEqual(await shown(page, "td.offset"), ["0", "1", "3", "", "", "4"]);
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await shown(page, "td.offset"), ["0", "1", "5", "", "", "6"]);
  assert.equal(await page.isVisible("#Filter"), false);
  assert.equal(await page.locator(".sample td.bytes").first().innerText(), "05");
});

onPage("the filter works by keyboard", "sample", {}, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("OLD_c");
  assert.deepEqual(await page.locator("td.name:visible").allInnerTexts(), ["old_cost"]);
  assert.equal(await page.innerText("#Matches"), "1 match");
  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible("#name"), true);
});

onPage("bytes and fields light each other up", "sample", {}, async (page) => {
  await page.hover(".sample td.field >> text=cost");
  assert.deepEqual(await page.locator(".dump .lit:visible").allInnerTexts(), ["01 02 03 04"]);
  await page.hover(".dump >> text=81");
  assert.deepEqual(await page.locator("tr.lit td.field").allInnerTexts(), ["heavy", "level"]);
  await page.focus(".sample td.field a:has-text('version')");
  assert.deepEqual(await page.locator(".dump .lit:visible").allInnerTexts(), ["05"]);
});

onPage("the theme follows the system, then the button", "sample", { colorScheme: "dark" }, async (page) => {
  assert.notEqual(await background(page), "rgb(255, 255, 255)");
  await page.click("#Theme");
  assert.equal(await background(page), "rgb(255, 255, 255)");
});

onPage("print is light and has every version", "sample", { colorScheme: "dark" }, async (page) => {
  await page.emulateMedia({ media: "print" });
  assert.equal(await background(page), "rgb(255, 255, 255)");
  assert.equal(await page.locator(".versions table:visible").count(), 3);
  assert.equal(await page.isVisible("nav"), false);
});

for (const name of ["gbx", "snf"]) {
  for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
    onPage(`${name} fits a ${screen}, and its links lead somewhere`, name, options, async (page) => {
      const found = await page.evaluate(() => ({
        overflow: document.documentElement.scrollWidth - innerWidth,
        broken: [...document.querySelectorAll("a[href^='#']")]
          .map((link) => link.getAttribute("href"))
          .filter((target) => !document.getElementById(target.slice(1))),
      }));
      assert.deepEqual(found, { overflow: 0, broken: [] });
      await page.screenshot({ path: beside(`${name}-${screen}.png`) });
    });
  }
}
