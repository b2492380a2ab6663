import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { GBX } from "gbx";
import { PNG } from "pngjs";
import { launch, open, repository } from "./support.mjs";

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

const read = (path) => readFileSync(repository(path));
const python = (code, input) => execFileSync("python3", ["-c", `import io, sys, zipfile\n${code}`], { input });
const IMAGE = read("docs/images/example.png");
const RACE = { "race.sniff": read("docs/tutorial/race.sniff"), "monza.race": read("docs/tutorial/monza.race") };

/** Runs `steps` on a page, which must raise no error and ask for nothing from elsewhere. */
function onPage(title, files, words, steps, options = {}) {
  test(title, { skip: files === undefined, timeout: 120_000 }, async () => {
    const bench = await open(browser, files, words, options);
    try {
      await steps(bench, bench.page);
      assert.deepEqual(bench.problems, []);
    } catch (error) {
      await bench.shoot(`failed ${title.slice(0, 12)}`);
      throw error;
    } finally {
      await bench.close();
    }
  });
}

onPage(
  "a PNG gets a text chunk, and pngjs reads it",
  { "a.png": IMAGE },
  [repository("formats/png.sniff"), "a.png"],
  async (bench, page) => {
    await page.click("#Bytes .digits [data-offset='18']");
    await bench.shows("#Tree [aria-selected=true]", "width");
    await bench.shows("#Spec .lit", "u32 width");
    await bench.shows("#Readings tr", /^u16/);
    await page.click("#Spec .cm-line >> text=u32 height", { position: { x: 80, y: 8 } });
    await bench.shows("#Path", "header.height");
    assert.equal(await page.locator("#Bytes .digits .selected").count(), 4);

    await bench.go("chunk[1]");
    await bench.press("Control+d");
    await bench.go("chunk[1]");
    await page.click("text=Edit as JSON…");
    await page.fill("#JsonText", '{"text": {"keyword": "Title"}}');
    await page.click("#JsonForm .primary");
    await bench.shows("#JsonProblem", "value");
    await page.fill("#JsonText", '{"text": {"keyword": "Title", "value": "A"}}');
    await page.click("#JsonForm .primary");
    await bench.go("chunk[1].text.value");
    await bench.type("A longer title");
    await bench.shows("#Results li", /chunk\[1\]\.length.*7 → 20/);
    await bench.shows("#Results li", "chunk[1].crc");
    await bench.shoot("png");
    await bench.press("Control+s");
    await bench.shows("#Toast", "Saved");
    const saved = readFileSync(bench.path("a.png"));
    assert.ok(saved.includes("tEXtTitle\0A longer title"));
    assert.ok(PNG.sync.read(saved).data.equals(PNG.sync.read(IMAGE).data));
  },
);

const ARCHIVE = python(`out = io.BytesIO()
with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
    for name in ("readme.txt", "old.txt", "picture.png"):
        archive.writestr(name, name * 40)
sys.stdout.buffer.write(out.getvalue())`);

onPage(
  "a ZIP is rearranged, and Python reads it",
  { "a.zip": ARCHIVE, "new.png": IMAGE },
  [repository("formats/zip.sniff"), "a.zip"],
  async (bench, page) => {
    await bench.go("entries[1]");
    await bench.press("Delete", "Alt+ArrowUp");
    await bench.go("entries[0].data");
    await bench.shows("#Regions", "through deflate");
    await bench.pick("text=Load from file…", "new.png");
    await page.waitForSelector("#Detail img");
    await bench.shows("#Results li", /size.*440 → /);
    await bench.shoot("zip");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=Save bytes…")]);
    assert.ok(readFileSync(await download.path()).equals(IMAGE));

    await bench.press("Control+Shift+s");
    await page.keyboard.insertText("new.png");
    await bench.press("Enter");
    await bench.shows("#SaveProblem", "exists already");
    await page.fill("#SaveName", "b.zip");
    await bench.press("Enter");
    await bench.shows("#File", "b.zip");
    const listing = `archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(archive.testzip(), archive.namelist(), len(archive.read("picture.png")), end="")`;
    assert.equal(
      String(python(listing, readFileSync(bench.path("b.zip")))),
      `None ['picture.png', 'readme.txt'] ${IMAGE.length}`,
    );
    assert.ok(readFileSync(bench.path("a.zip")).equals(ARCHIVE));
  },
  { colorScheme: "dark" },
);

const MAP = process.env.SNIFF_DATA && readFileSync(`${process.env.SNIFF_DATA}/gbx/maps/tm2-greyroad.Map.Gbx`);

onPage(
  "a block of a map is replaced inside its packed body, and the gbx package reads it",
  MAP && { "Road.Map.Gbx": MAP },
  [repository("formats/gbx.sniff"), "Road.Map.Gbx"],
  async (bench, page) => {
    const search = async (by, query) => {
      await page.selectOption("#SearchBy", by);
      await page.fill("#Search", query);
      await bench.press("Enter");
    };
    await search("name", "jpeg");
    await page.waitForSelector("#Detail img");
    await bench.shoot("gbx-thumbnail");
    await search("value", "ArenaTransitionFromRoadMain2");
    await bench.shows("#Regions", "through lzo");
    await bench.shows("#Path", "blocks[0]");
    await bench.press("Alt+2");
    await bench.type("RoadMain");
    await bench.shows("#Results li", "derived");
    await bench.shoot("gbx");
    await page.click("#Save");
    await bench.shows("#Toast", "Saved");
    const [old, saved] = [
      await new GBX(MAP, 0).parse(),
      await new GBX(readFileSync(bench.path("Road.Map.Gbx")), 0).parse(),
    ];
    old.blocks[0].blockName = "RoadMain";
    assert.equal(JSON.stringify(saved.blocks), JSON.stringify(old.blocks));
  },
);

onPage(
  "a refused edit is conformed, undone and compared",
  { ...RACE },
  ["race.sniff", "monza.race"],
  async (bench, page) => {
    await bench.press("ArrowDown");
    await bench.type("1");
    await bench.shows("#Status", "laps[0].respawns");
    await bench.shows("#Spec .fault", "if version >= 2");
    assert.ok(await page.isDisabled("#Save"));
    await bench.shoot("refused");
    await page.click("text=Conform the value");
    await bench.shows("#Results li", /removed.*laps\[2\].respawns/);
    await bench.press("Control+z", "Control+z");
    assert.ok(await page.isHidden("#Dirty"));
    await bench.go("laps[0].driver");
    await bench.type("Ada Lovelace");
    await bench.shoot("race");
    await bench.pick("#Compare", "monza.race");
    await bench.shows("#Results", "1 difference");
    await page.check("#Derived");
    await bench.shows("#Results li", "crc");

    const [reference] = await Promise.all([page.waitForEvent("popup"), page.click("text=Reference")]);
    await reference.waitForSelector("#Filter");
    assert.match(await reference.innerText("main"), /The lap times of one race/);
    await page.bringToFront();
    await bench.press("?");
    await bench.shoot("keys");
    const asked = page.waitForEvent("dialog");
    await page.evaluate(() => void setTimeout(() => location.reload()));
    const dialog = await asked;
    assert.equal(dialog.type(), "beforeunload");
    await dialog.dismiss();
  },
);

onPage(
  "a spec is made from nothing",
  { "monza.race": RACE["monza.race"] },
  ["new.sniff", "monza.race"],
  async (bench, page) => {
    await bench.shoot("empty");
    await page.click("button[title*='type utf8[4] ']");
    await bench.shows("#Tree .row", '"RACE"');
    await page.click("button[title*='type u16le ']");
    await bench.shows("#Tree .row", "unknown_2");
    await bench.shoot("growing");
    await bench.press("Alt+1");
    await page.keyboard.insertText(" version\nu16le laps[cuont]");
    await bench.shows("#Spec .cm-lintRange-error", "cuont");
    await bench.shows("#Results li", "cuont");
    await bench.shoot("mistake");
    await bench.press("Backspace", "Control+Backspace");
    await page.keyboard.insertText("99]");
    await bench.shows("#Status", "Reading stops");
    await bench.shows("#Spec .fault", "laps[99]");
    await page.waitForSelector("#Bytes .fault");
    await bench.shoot("failure");
    await bench.press("Control+s");
    await bench.shows("#Toast", "saved");
    assert.equal(readFileSync(bench.path("new.sniff"), "utf8"), "utf8[4]\nu16le version\nu16le laps[99]\n");

    writeFileSync(bench.path("new.sniff"), RACE["race.sniff"]);
    await bench.shows("#Status", "The file reads");
    await bench.shows("#Spec", "for each lap");
    writeFileSync(bench.path("monza.race"), "other");
    await bench.shows("#Status", "has changed on disk");
  },
);

const MODES =
  "flags Mode: u8 { Read = 4, Write = 2 }\nenum Kind: u8 { File, Folder }\nMode mode\nKind kind\nbool hidden";

onPage(
  "flags, enums and bools have their controls",
  { "a.sniff": MODES, a: Buffer.from([0x84, 0, 0]) },
  ["a.sniff", "a"],
  async (bench) => {
    await bench.press("Enter", "Space", "Tab", "Space");
    await bench.shoot("flags");
    await bench.press(
      "Enter",
      "ArrowDown",
      "Enter",
      "ArrowDown",
      "Enter",
      "ArrowDown",
      "Enter",
      "ArrowDown",
      "Enter",
      "Control+s",
    );
    assert.deepEqual([...readFileSync(bench.path("a"))], [0x82, 1, 1]);
  },
);

const MARKUP = "<img src=x onerror=window.ran=1>";

onPage(
  "text stays text",
  { "a.sniff": `utf8 text[..] // ${MARKUP}`, "<b>a": MARKUP },
  ["a.sniff", "<b>a"],
  async (bench, page) => {
    await bench.shows("#Tree .value", MARKUP);
    await bench.shows("#Detail .doc", MARKUP);
    await bench.type(`\`${MARKUP}\``);
    await bench.go(MARKUP);
    await bench.shows("#Toast", MARKUP);
    assert.equal(await page.locator("img[src=x], b").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  },
);

onPage(
  "only what is on screen is drawn",
  { "a.sniff": "i8 n[..]", a: Buffer.alloc(20_000_000, 7) },
  ["a.sniff", "a"],
  async (bench, page) => {
    await bench.press("End");
    await bench.shows("#Tree [aria-selected=true]", "[19999999]");
    await page.waitForSelector("#Bytes [data-offset='19999999'].cursor");
    await page.hover("#Tree");
    await page.mouse.wheel(0, -22 * 100);
    await bench.shows("#Tree .row", "[19999890]");
    await page.evaluate(() => document.getElementById("Tree").scrollTo(0, 0));
    await bench.shows("#Tree .row", "20000000 items");
    assert.ok((await page.locator("main *").count()) < 2500);
  },
);

onPage("a small window has no sideways scrolling", { ...RACE }, ["race.sniff", "monza.race"], async (bench, page) => {
  await page.click("#Theme");
  assert.notEqual(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
  for (const width of [1100, 600]) {
    await page.setViewportSize({ width, height: 760 });
    await page.waitForTimeout(200);
    await bench.shoot(`narrow-${width}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
  }
});
