// Builds ../assets, or the folder that is given, from src.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../assets";
const { metafile } = await build({
  entryPoints: { page: "src/main.ts" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  metafile: true,
  banner: { js: "/* @generated from workbench/page. It holds the libraries that NOTICES.txt lists. */" },
});
copyFileSync("src/index.html", `${outdir}/index.html`);

const bundled = Object.keys(metafile.inputs).map((input) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1]);
const packages = [...new Set(bundled.filter(Boolean))].sort();
const notices = packages.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n`);
writeFileSync(`${outdir}/NOTICES.txt`, notices.join("\n\n"));
