// Colours a Markdown page with VS Code's own engine: the spec's grammar holds inside its fences, and only there.

const assert = require("node:assert");
const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammars = [{ scopeName: "text.html.markdown", patterns: [] }, require("./sniff.tmLanguage.json"), require("./markdown.tmLanguage.json")];
const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async (scope) => grammars.find((grammar) => grammar.scopeName === scope),
  getInjections: (scope) => (scope === "text.html.markdown" ? ["markdown.sniff.codeblock"] : []),
});

registry.loadGrammar("text.html.markdown").then((grammar) => {
  let state = textmate.INITIAL;
  const hasKeyword = ["if a:", "```sniff name.sniff", "if a:", "", "    while b {", "```", "if a:"].map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.some(({ scopes }) => scopes.some((scope) => scope.startsWith("keyword")));
  });
  assert.deepEqual(hasKeyword, [false, false, true, false, true, false, false]);
});
