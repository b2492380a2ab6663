// Starts `sniff lsp` for specs and for the pages that hold one.

import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

function holdsSpec(document: vscode.TextDocument): boolean {
  const marks: Record<string, RegExp> = { markdown: /(```|~~~)sniff\b/, rust: /\/\*\s*spec\b/ };
  const mark = marks[document.languageId];
  return mark ? mark.test(document.getText()) : /\.(ksy|wiki)$/.test(document.fileName) || document.languageId === "sniff";
}

async function start(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("sniff");
  const command = settings.get<string>("path", "sniff");
  const options: LanguageClientOptions = {
    documentSelector: [{ language: "sniff" }, { scheme: "file", pattern: "**/*.{md,rs,wiki,ksy}" }],
    initializationOptions: { include: settings.get<string[]>("include", []) },
    middleware: {
      // VS Code shows one provider's colours for a file, and those of a page belong to its own language.
      provideDocumentSemanticTokens: (document, token, next) => (document.languageId === "sniff" ? next(document, token) : null),
    },
  };
  client = new LanguageClient("sniff", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install sniff, or set sniff.path.`);
  }
}

async function restart(): Promise<void> {
  await deactivate();
  await start();
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  // Most Markdown and Rust holds no spec, so the server waits for a file that does.
  const startFor = (document: vscode.TextDocument): Promise<void> | undefined => (!client && holdsSpec(document) ? start() : undefined);
  context.subscriptions.push(
    vscode.commands.registerCommand("sniff.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => client && change.affectsConfiguration("sniff") && restart()),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidSaveTextDocument(startFor),
  );
  await Promise.all(vscode.workspace.textDocuments.map(startFor));
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
