// Times the workbench on large files, through its page. It needs Linux, and SNIFF to be a release build.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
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

/** In the page: scrolls the tree, and gives the time until its new rows are there, and the bytes that they took. */
async function scroll(share) {
  const [tree, start] = [document.getElementById("Tree"), performance.now()];
  performance.clearResourceTimings();
  const drawn = new Promise((done) => new MutationObserver(done).observe(tree, { childList: true, subtree: true }));
  tree.scrollTo(0, share * tree.scrollHeight);
  await drawn;
  return [
    performance.now() - start,
    Math.max(0, ...performance.getEntriesByType("resource").map((entry) => entry.encodedBodySize)),
  ];
}

const browser = await launch();
console.log("| File | Open | Scroll | Select | Search | Edit | Sent for a scroll | Peak memory | A scroll, drawn |");
console.log("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
for (const [count, data] of [
  [1_000, 81],
  [10_000, 9_981],
  [1_000_000, 81],
]) {
  const bytes = file(count, data);
  const bench = await open(browser, { "a.sniff": SPEC, "a.bin": bytes }, ["a.sniff", "a.bin"]);
  const { page, server } = bench;
  page.setDefaultTimeout(120_000);
  const about = (name) => readFileSync(`/proc/${server.pid}/${name}`, "utf8");
  // The server's processor time in milliseconds, since other work on the machine does not change that.
  const spent = () =>
    readdirSync(`/proc/${server.pid}/task`).reduce(
      (sum, task) => sum + Number.parseInt(about(`task/${task}/schedstat`), 10) / 1e6,
      0,
    );
  const cost = async (job, rounds = 1) => {
    const before = spent();
    for (let round = 0; round < rounds; round++) await job(round);
    return (spent() - before) / rounds;
  };
  const [opening, latencies] = [spent(), []];
  let sent = 0;
  const scrolling = await cost(async (round) => {
    const [latency, size] = await page.evaluate(scroll, (round + 1) / 22);
    latencies.push(latency);
    sent = Math.max(sent, size);
  }, 21);
  const selecting = await cost((round) => bench.press(round % 2 ? "Home" : "End"), 21);
  await page.selectOption("#SearchBy", "value");
  await page.fill("#Search", `n${String(count - 1).padStart(7, "0")}`);
  const searching = await cost(() => bench.press("Enter"));
  await bench.press("Alt+2", "Enter");
  await page.keyboard.insertText("a longer name");
  const editing = await cost(() => bench.press("Enter"));
  await bench.shows("#Results li", `len(records[${count - 1}].name)`);
  const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
  const cells = [
    `${(bytes.length / 1e6).toFixed(count > 1000 ? 0 : 1)} MB, ${count.toLocaleString("en")} items`,
    ...[opening, scrolling, selecting, searching, editing].map(ms),
    `${(sent / 1000).toFixed(0)} kB`,
    `${(/VmHWM:\s*(\d+)/.exec(about("status"))[1] / 1000).toFixed(0)} MB`,
    ms(latencies.sort((a, b) => a - b)[10]),
  ];
  console.log(`| ${cells.join(" | ")} |`);
  await bench.close();
}
await browser.close();
