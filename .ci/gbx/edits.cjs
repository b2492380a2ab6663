// Usage: node edits.cjs EXAMPLES MAPS SCRATCH_FILE
// Wherever the npm package `gbx` reads a map, it must read the edited map too, and find the edits and nothing else.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [examples, maps, edited] = process.argv.slice(2);
const run = (example, ...args) => execFileSync(path.join(examples, example), args, { encoding: "utf8" });
const NAME = "Edited & renamed";

async function main() {
  const { GBX } = await import(require.resolve("gbx").replace(/\.js$/, ".mjs"));
  const parse = (file) => new GBX(fs.readFileSync(file), 0).parse();
  const names = fs.readdirSync(maps);
  let checked = 0;
  for (const name of names) {
    const file = path.join(maps, name);
    const before = await parse(file).catch(() => console.log(`${name}: the package does not read the original`));
    if (!before) continue;
    // Merging two models drops a lookback string, which renumbers all later ones.
    const { first_block: from, last_block: last } = JSON.parse(run("gbx_info", file));
    const to = from === last ? "AnotherBlock" : last;
    run("gbx_edit", file, edited, "--name", NAME, "--replace", from, to, "--strip-lightmap");

    const after = await parse(edited);
    const models = (map) => map.blocks.map((block) => block.blockName);
    assert.equal(after.mapName, NAME, name);
    assert.deepEqual(models(after), models(before).map((model) => (model === from ? to : model)), name);
    for (const key of ["mapInfo", "decoration", "authorTime", "titleId", "thumbnailData"]) {
      assert.deepEqual(after[key], before[key], `${name}: ${key}`);
    }
    assert.equal(JSON.parse(run("gbx_info", edited)).lightmap_version, undefined, name);

    run("gbx_edit", file, edited, "--uid", "AnotherUid", "--medals", "4000", "3000", "2000", "1000",
      "--remove-block", "0", "--add-block", last, "1", "2", "3");
    const again = await parse(edited);
    assert.equal(again.mapInfo.id, "AnotherUid", name);
    assert.deepEqual([again.bronzeTime, again.silverTime, again.goldTime, again.authorTime], [4000, 3000, 2000, 1000], name);
    // The package lists a block's decals after it, and they go with it.
    const second = models(before).findIndex((model, index) => index > 0 && model !== "Unassigned1");
    assert.deepEqual(models(again), [...models(before).slice(second), last], name);
    checked += 1;
  }
  assert.ok(checked > 0);
  console.log(`${checked} of ${names.length} maps are read by the package, and all ${checked} again with the edits`);
}

main();
