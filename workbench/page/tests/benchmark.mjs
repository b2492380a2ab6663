// Times the workbench on large files, from a key press to the drawn page. It needs Linux, and SNIFF to be a release build.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { launch, open } from "./support.mjs";

const SPEC = `endian little
u32 numRecords
for each record:
    u32 id
    f32 weight
    utf8 name[u8]
    byte data[u16]
`;

/** So many records, which have 19 bytes beside their data. */
function file(count, data) {
  const bytes = randomBytes(4 + count * (19 + data));
  bytes.writeUInt32LE(count);
  for (let index = 0, at = 4; index < count; index++, at += 19 + data) {
    bytes.writeUInt32LE(index, at);
    bytes.write(`\x08n${String(index).padStart(7, "0")}`, at + 8);
    bytes.writeUInt16LE(data, at + 17);
  }
  return bytes;
}

async function time(job) {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

async function median(job) {
  const times = [];
  for (let round = 0; round < 21; round++) times.push(await time(() => job(round)));
  return times.sort((a, b) => a - b)[10];
}

const browser = await launch();
console.log(
  "| File | Open | Scroll | Select | Search | Edit | Sent for a scroll | Peak memory |\n|---|--:|--:|--:|--:|--:|--:|--:|",
);
for (const [count, data] of [
  [1_000, 81],
  [10_000, 9_981],
  [1_000_000, 81],
]) {
  const bytes = file(count, data);
  const bench = await open(browser, { "a.sniff": SPEC, "a.bin": bytes }, ["a.sniff", "a.bin"]);
  const [page, opening] = [bench.page, performance.now() - bench.startedAt];
  const scroll = async (round) => {
    const answered = page.waitForResponse((response) => response.request().postData()?.includes('"rows"') ?? true);
    await page.evaluate(
      (share) => document.getElementById("Tree").scrollTo(0, share * document.getElementById("Tree").scrollHeight),
      (round + 1) / 22,
    );
    const response = await answered;
    await bench.idle();
    return (await response.body()).length;
  };
  const [scrolling, sent] = [await median(scroll), await scroll(3)];
  const selecting = await median((round) => bench.press(round % 2 ? "Home" : "End"));
  await page.selectOption("#SearchBy", "value");
  await page.fill("#Search", `n${String(count - 1).padStart(7, "0")}`);
  const searching = await time(() => bench.press("Enter"));
  await bench.press("Alt+2", "Enter");
  await page.keyboard.insertText("a longer name");
  const editing = await time(() => bench.press("Enter"));
  await bench.shows("#Results li", `len(records[${count - 1}].name)`);
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${bench.server.pid}/status`, "utf8"))[1] / 1000;
  const times = [opening, scrolling, selecting, searching, editing].map((ms) => `${ms.toFixed(0)} ms`);
  const name = `${(bytes.length / 1e6).toFixed(count > 1000 ? 0 : 1)} MB, ${count.toLocaleString("en")} items`;
  console.log(`| ${[name, ...times, `${(sent / 1000).toFixed(0)} kB`, `${peak.toFixed(0)} MB`].join(" | ")} |`);
  await bench.close();
}
await browser.close();
