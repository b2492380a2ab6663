// The pane of the spec: an editor for each of its files.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { byId, fill, h } from "./dom";
import { isSniff, languageOf } from "./language";
import type { Line, State } from "./protocol";
import { act, coalesced, differs, onState, query, select, state, tell } from "./store";

/** How long typing must pause before the file is read again, in milliseconds. */
const PAUSE = 250;

const setMarks = StateEffect.define<DecorationSet>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const picker = byId<HTMLSelectElement>("SpecFile");
const view = new EditorView({ parent: byId("Spec") });
/** The editors that are not on screen, and for all of them the version of the file that they started from. */
const shelved = new Map<number, EditorState>();
const versions = new Map<number, number>();
let shown = 0;
let wanted = 0;
let wantedLine: number | undefined;
let typing: number | undefined;

export const hasUnsentText = (): boolean => typing !== undefined;
export const focusSpec = (): void => view.focus();

function editorOf(name: string, doc: string): EditorState {
  const extensions = [
    [lineNumbers(), lintGutter(), history(), marks, languageOf(name), indentUnit.of("    ")],
    keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
    placeholder("Write the fields as you find them, such as\nu32le count"),
    EditorView.contentAttributes.of({ "aria-label": "The spec" }),
    EditorView.updateListener.of((update) => {
      if (update.docChanged) {
        clearTimeout(typing);
        typing = setTimeout(sendText, PAUSE);
      } else if (update.transactions.some((change) => change.isUserEvent("select")) && !hasUnsentText()) {
        select({ at: "line", file: shown, line: update.state.doc.lineAt(update.state.selection.main.head).number - 1 });
      }
    }),
  ];
  return EditorState.create({ doc, extensions });
}

function sendText(): void {
  if (!hasUnsentText()) return;
  clearTimeout(typing);
  typing = undefined;
  act({ do: "spec", file: shown, text: view.state.doc.toString() }).then(refresh);
}

export async function saveSpec(): Promise<void> {
  sendText();
  if (await act({ do: "saveSpec", file: shown })) tell("The spec is saved.");
}

/** Adds a field with no name at the end of the spec. */
export function appendField(type: string): void {
  const { doc } = view.state;
  if (shown !== 0 || !isSniff(state()?.spec.files[0]?.name ?? "")) {
    tell(`Add a field of type \`${type}\` where the spec ends.`);
    return;
  }
  const insert = `${doc.line(doc.lines).length ? "\n" : ""}${type}\n`;
  const end = doc.length + insert.length;
  view.dispatch({ changes: { from: doc.length, insert }, selection: { anchor: end - 1 }, scrollIntoView: true });
  sendText();
}

export function showLine([file, line]: Line): void {
  [wanted, wantedLine] = [file, line];
  refresh();
}

function offsetOf(doc: Text, [line, column]: [number, number]): number {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + column, to);
}

/** Puts the wanted file on screen, as it now is. */
async function load(now: State): Promise<void> {
  const [file, about] = [wanted, now.spec.files[wanted]];
  if (!about || (file === shown && versions.get(file) === about.version)) return;
  sendText();
  const kept = versions.get(file) === about.version ? shelved.get(file) : undefined;
  const editor = kept ?? editorOf(about.name, await query("text", { file }));
  shelved.set(shown, view.state);
  versions.set(file, about.version);
  shown = file;
  view.setState(editor);
}

function decorate(now: State): void {
  const { doc } = view.state;
  const lines: [Line | null | undefined, string][] = [
    [now.selection.part?.line, "lit"],
    [now.refusal?.line ?? now.failure?.line, "fault"],
  ];
  const ranges = lines.flatMap(([line, name]) =>
    line?.[0] === shown ? [Decoration.line({ class: name }).range(offsetOf(doc, [line[1], 0]))] : [],
  );
  const problems = now.spec.problems
    .filter((problem) => problem.file === shown)
    .map(({ from, to, error, message, hint }) => ({
      from: offsetOf(doc, from),
      to: offsetOf(doc, to),
      severity: error ? ("error" as const) : ("warning" as const),
      message: hint ? `${message}\n${hint}` : message,
    }));
  view.dispatch(setDiagnostics(view.state, problems), { effects: setMarks.of(Decoration.set(ranges, true)) });
}

const refresh = coalesced(async () => {
  const before = state();
  if (before) await load(before);
  const now = state();
  if (!now) return;
  // Places in the answer are those of the text that was sent.
  if (!hasUnsentText()) decorate(now);
  if (wantedLine !== undefined && wanted === shown) {
    const start = offsetOf(view.state.doc, [wantedLine, 0]);
    view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "nearest", yMargin: 120 }) });
    wantedLine = undefined;
  }
  const options = now.spec.files.map(({ name, used, dirty }, file) => {
    const label = `${name.split(/[\\/]/).at(-1)}${dirty ? " •" : ""}`;
    return (used || dirty) && h("option", { value: String(file), title: name }, label);
  });
  fill(picker, ...options);
  picker.value = String(shown);
  byId<HTMLButtonElement>("SaveSpec").disabled = !now.spec.files[shown]?.dirty;
});

onState((now, old) => {
  const lineOf = (of?: State): Line | null | undefined => of?.selection.part?.line ?? of?.failure?.line;
  const line = lineOf(now);
  if (line && differs(line, lineOf(old)) && !view.hasFocus) [wanted, wantedLine] = line;
  refresh();
});

picker.onchange = () => {
  wanted = Number(picker.value);
  refresh();
};
byId("SaveSpec").onclick = saveSpec;
