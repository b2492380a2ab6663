// Compiles FOLDER/spec.ksy to Python for each folder given. Leaves the YAML as spec.json, and a refusal as error.txt.
const fs = require("node:fs");
const path = require("node:path");
const compiler = require("kaitai-struct-compiler");
const yaml = require("js-yaml");

async function compile(folder) {
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  try {
    const spec = yaml.load(fs.readFileSync(path.join(folder, "spec.ksy"), "utf8"));
    write("spec.json", JSON.stringify(spec));
    write("reader.py", Object.values(await compiler.compile("python", spec, null, false))[0]);
  } catch (error) {
    write("error.txt", String(error));
  }
}

(async () => {
  for (const folder of process.argv.slice(2)) await compile(folder);
})();
