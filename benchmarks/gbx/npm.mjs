// Times the npm package `gbx` on a folder of maps: the least CPU time of three runs of each.
// Usage, after `npm install gbx@1.0.0-rc12` in this folder or one above it: node npm.mjs FOLDER
import fs from "node:fs";
import path from "node:path";
import { GBX } from "gbx";

const folder = process.argv[2];
console.log("| Map | npm `gbx` |\n|---|--:|");
for (const name of fs.readdirSync(folder).sort()) {
  const bytes = fs.readFileSync(path.join(folder, name));
  const time = async () => {
    const start = process.cpuUsage();
    await new GBX(bytes, 0).parse();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  };
  try {
    console.log(`| ${name} | ${Math.min(await time(), await time(), await time()).toFixed(1)} ms |`);
  } catch {
    console.log(`| ${name} | fails |`);
  }
}
