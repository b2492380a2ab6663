// Runs `sniff view` on files in a scratch folder, with its page in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

export const repository = (path) => resolve(import.meta.dirname, "../../..", path);
export const SNIFF = process.env.SNIFF ?? repository("target/debug/sniff");

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}

/** `files` are written to the folder, and `words` follow `sniff view`. */
export async function open(browser, files, words, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "workbench"));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) writeFileSync(path(name), content);
  const page = await browser.newPage({ viewport: { width: 1520, height: 900 }, ...options });
  page.setDefaultTimeout(20_000);
  const server = spawn(SNIFF, ["view", ...words, "--no-open"], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit").then(() => [""]);
  const address = String((await Promise.race([once(server.stdout, "data"), ended]))[0]).trim();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on(
    "request",
    (request) => /^blob:/.test(request.url()) || request.url().startsWith(address) || problems.push(request.url()),
  );
  const idle = () => page.waitForFunction(() => !document.body.hasAttribute("aria-busy") && document.title !== "sniff");
  await page.goto(address);
  await idle();
  return {
    page,
    path,
    idle,
    problems,
    server,
    /** Waits until an element has some text. */
    shows: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
    /** A click does not wait for its answer, and until that comes a dialog may still have the keyboard. */
    async press(...keys) {
      await idle();
      for (const key of keys) {
        await page.keyboard.press(key);
        await idle();
      }
    },
    async go(place) {
      await this.press("Control+g");
      await page.keyboard.insertText(place);
      await this.press("Enter");
    },
    /** Edits the selected value from the keyboard. */
    async type(text) {
      await this.press("Enter");
      await page.keyboard.insertText(text);
      await this.press("Enter");
    },
    async pick(button, name) {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click(button)]);
      await chooser.setFiles(path(name));
    },
    async shoot(name) {
      await idle();
      mkdirSync(repository("target/ci/workbench"), { recursive: true });
      await page.screenshot({ path: repository(`target/ci/workbench/${name}.png`) });
    },
    async close() {
      server.kill();
      await page.context().close();
      rmSync(folder, { recursive: true });
    },
  };
}
