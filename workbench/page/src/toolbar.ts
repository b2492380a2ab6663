// The bar at the top of the page, its dialogs, and the keys that work everywhere.

import { byId, onKeys, pickFile } from "./dom";
import { focusSpec, hasUnsentText, saveSpec } from "./spec";
import { act, attempt, edit, onState, select, state, tell } from "./store";

const control = (id: string): HTMLInputElement => byId<HTMLInputElement>(id);
let other: File | undefined;

function onSubmit(id: string, submit: () => unknown): void {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}

async function save(): Promise<void> {
  if (await act({ do: "save", overwrite: false })) tell(`Saved \`${state()?.file.name}\`.`);
}

function saveAs(): void {
  control("SaveName").value = state()?.file.name ?? "";
  control("Replace").checked = false;
  byId("SaveProblem").textContent = "";
  byId<HTMLDialogElement>("Saving").showModal();
  control("SaveName").select();
}

onSubmit("SaveForm", async () => {
  try {
    const now = await attempt({ do: "save", name: control("SaveName").value, overwrite: control("Replace").checked });
    byId<HTMLDialogElement>("Saving").close();
    tell(`Saved \`${now.file.name}\`.`);
  } catch (error) {
    byId("SaveProblem").textContent = (error as Error).message;
  }
});

onSubmit("SearchForm", async () => {
  await act({ do: "search", by: control("SearchBy").value, query: control("Search").value });
  const first = state()?.report?.findings[0];
  if (first?.kind === "found" && first.target) select(first.target);
});

onSubmit("GoForm", async () => {
  const typed = control("Go").value.trim();
  const offset = Number(typed);
  const isOffset = Number.isInteger(offset) && offset >= 0;
  const space = state()?.selection.space ?? 0;
  if (await select(isOffset ? { at: "byte", space, offset } : { at: "path", path: typed })) {
    byId(isOffset ? "Bytes" : "Tree").focus();
  }
});

function compare(file = other): void {
  other = file;
  if (file) act({ do: "compare", name: file.name, derived: control("Derived").checked }, file);
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

const clicks: Record<string, () => unknown> = {
  Undo: () => act({ do: "undo" }),
  Redo: () => act({ do: "redo" }),
  Conform: () => edit({ how: "conform" }),
  Compare: () => pickFile(compare),
  Derived: () => compare(),
  Save: save,
  SaveAs: saveAs,
  Theme: switchTheme,
  Help: () => byId<HTMLDialogElement>("Keys").showModal(),
};
for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", () => click());
for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.addEventListener("click", () => closer.closest("dialog")?.close());
}

const isIn = (event: Event, selector: string): boolean => Boolean((event.target as Element).closest?.(selector));
const unlessTyping = (run?: () => unknown) => (event: Event) =>
  !isIn(event, "input, textarea, select, .cm-editor") && run?.();

onKeys(document, {
  "Mod+s": (event) => (isIn(event, "#Spec") ? saveSpec() : save()),
  "Mod+Shift+s": saveAs,
  "Mod+z": unlessTyping(clicks.Undo),
  "Mod+Shift+z": unlessTyping(clicks.Redo),
  "Mod+y": unlessTyping(clicks.Redo),
  "Mod+f": () => control("Search").select(),
  "/": unlessTyping(() => control("Search").select()),
  "Mod+g": () => control("Go").select(),
  "?": unlessTyping(clicks.Help),
  "Alt+1": focusSpec,
  "Alt+2": () => byId("Tree").focus(),
  "Alt+3": () => byId("Bytes").focus(),
  "Alt+4": () => byId("Results").querySelector("button")?.focus(),
});

onState(({ file, undo, redo, refusal }) => {
  document.title = `${file.dirty ? "• " : ""}${file.name} – sniff`;
  byId("File").textContent = file.name;
  byId("Dirty").hidden = !file.dirty;
  Object.assign(byId("Undo"), { disabled: !undo, title: undo ? `Undo: ${undo}` : "" });
  Object.assign(byId("Redo"), { disabled: !redo, title: redo ? `Redo: ${redo}` : "" });
  control("Save").disabled = !file.dirty || refusal !== null;
  control("Conform").disabled = control("Compare").disabled = !file.reads;
});

addEventListener("beforeunload", (event) => {
  const now = state();
  if (now?.file.dirty || now?.spec.files.some((file) => file.dirty) || hasUnsentText()) event.preventDefault();
});
