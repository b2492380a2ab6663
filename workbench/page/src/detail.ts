// The selected value, and the means to edit it.

import { button, byId, counted, fill, h, hex, onKeys, pickFile, prose, span } from "./dom";
import type { Editor, Part, Role, State } from "./protocol";
import { attempt, complain, differs, edit, onState, query, select, state } from "./store";

/** The most bytes that are tried as an image. */
const MOST_IMAGE = 16 << 20;

const REMARKS: Record<Role, string> = {
  field: "",
  derived: "The writer works this out, so there is nothing to edit.",
  gap: "These bytes mean nothing to the spec. They are written back as they are.",
  packed: "These bytes are written back as they are, until their content is edited.",
  missed: "This alternative was tried, and did not read.",
  unexplained: "No field of the spec explains this byte yet.",
};

const panel = byId("Detail");
let imageAddress = "";

export function focusEditor(): void {
  const control = panel.querySelector<HTMLElement>("input, select, textarea, button");
  control?.focus();
  if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) control.select();
}

/** What can be done to a list or to an item, by the label of its button. */
export function itemActions(part: Part | null | undefined): Record<string, (() => unknown) | undefined> {
  const [item, items] = [part?.item, part?.items ?? null];
  const move = (by: number): (() => unknown) | undefined =>
    item && item.index + by >= 0 && item.index + by < item.count
      ? () => edit({ how: "move", ...item, to: item.index + by })
      : undefined;
  return {
    ...(part && items !== null && { "Add item": () => edit({ how: "insert", list: part.label, index: items }) }),
    ...(item && {
      "Insert before": () => edit({ how: "insert", ...item }),
      Duplicate: () => edit({ how: "duplicate", ...item }),
      "Move up": move(-1),
      "Move down": move(1),
      Remove: () => edit({ how: "remove", ...item }),
    }),
  };
}

function form(control: HTMLElement, apply: () => Promise<boolean>, ...more: HTMLElement[]): HTMLElement {
  control.ariaLabel = "New value";
  const submit = h("button", { className: "primary" }, "Apply");
  const element = h("form", { className: "editor" }, control, ...more, submit);
  element.onsubmit = (event) => {
    event.preventDefault();
    apply().then((isDone) => isDone && byId("Tree").focus());
  };
  onKeys(control, { Enter: () => element.requestSubmit() });
  return element;
}

function choice(options: [label: string, value: string][], value: string): HTMLSelectElement {
  return h("select", { value }, ...options.map(([label, value]) => h("option", { value }, label)));
}

function editorOf(path: string, editor: Editor): HTMLElement | null {
  const set = (value: string): Promise<boolean> => edit({ how: "set", path, value });
  const box = (value: string, rows: number): HTMLTextAreaElement => h("textarea", { value, rows, spellcheck: false });
  switch (editor.kind) {
    case "number": {
      const input = h("input", { value: editor.value, spellcheck: false });
      return form(input, () => set(input.value.trim()));
    }
    case "text": {
      const input = box(editor.value, Math.min(4, editor.value.split("\n").length));
      return form(input, () => set(JSON.stringify(input.value)));
    }
    case "bytes": {
      const input = box(editor.value ?? "", (editor.value?.length ?? 0) > 48 ? 3 : 1);
      return editor.value === null ? null : form(input, () => set(JSON.stringify(input.value.replace(/\s/g, ""))));
    }
    case "bool": {
      const input = choice(
        ["false", "true"].map((word) => [word, word]),
        String(editor.value),
      );
      return form(input, () => set(input.value));
    }
    case "enum": {
      const number = h("input", { value: editor.value, className: "short", ariaLabel: "Its number" });
      const input = choice(editor.members, editor.value);
      input.onchange = () => Object.assign(number, { value: input.value });
      number.oninput = () => Object.assign(input, { value: number.value });
      return form(input, () => set(number.value.trim()), number);
    }
    case "flags": {
      const number = h("input", { value: editor.value, className: "short", ariaLabel: "Its number" });
      const boxes = editor.members.map(([name, digits]) => {
        const [mask, box] = [BigInt(digits), h("input", { type: "checkbox" })];
        const bits = (): bigint => BigInt(/^(?:\d+|0x[\da-f]+)$/i.exec(number.value.trim())?.[0] ?? 0);
        const follow = (): unknown => Object.assign(box, { checked: (bits() & mask) === mask });
        box.onchange = () => {
          number.value = String(box.checked ? bits() | mask : bits() & ~mask);
          number.dispatchEvent(new Event("input"));
        };
        number.addEventListener("input", follow);
        follow();
        return h("label", {}, box, name);
      });
      return form(h("fieldset", {}, ...boxes), () => set(number.value.trim()), number);
    }
    case "arm": {
      const input = choice(
        editor.labels.map((label) => [label, label]),
        editor.value,
      );
      return form(input, async () => input.value === editor.value || edit({ how: "arm", path, label: input.value }));
    }
    case "json":
      return null;
  }
}

async function editAsJson(path: string): Promise<void> {
  const [dialog, text] = [byId<HTMLDialogElement>("Json"), byId<HTMLTextAreaElement>("JsonText")];
  text.value = await query("json", { path });
  byId("JsonPath").textContent = path;
  byId("JsonForm").onsubmit = (event) => {
    event.preventDefault();
    attempt({ do: "edit", how: "set", path, value: text.value }).then(
      () => dialog.close(),
      (error: Error) => fill(byId("JsonProblem"), ...prose(error.message)),
    );
  };
  fill(byId("JsonProblem"));
  dialog.showModal();
}

async function download(name: string): Promise<void> {
  const href = URL.createObjectURL(await query("content", {}));
  h("a", { href, download: `${name.replace(/\W+/g, "_")}.bin` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function actionsOf(part: Part, hasContent: boolean): HTMLElement[] {
  const [path, kind] = [part.label, part.editor?.kind];
  const load = (): void => pickFile((file) => edit({ how: "bytes", path }, file));
  const actions = {
    ...(part.decodes && { "Show decoded bytes": () => select({ at: "inside" }) }),
    ...itemActions(part),
    ...(part.overrides && { "Use the default": () => edit({ how: "omit", path }) }),
    ...((kind === "json" || kind === "arm") && { "Edit as JSON…": () => editAsJson(path).catch(complain) }),
    ...((kind === "bytes" || kind === "text") && { "Load from file…": load }),
    ...(hasContent && { "Save bytes…": () => download(path).catch(complain) }),
  };
  return Object.entries(actions).map(([label, run]) => button(label, () => run?.(), { disabled: !run }));
}

/** The browser knows what an image is, so it is simply asked to show the bytes. */
async function preview(holder: HTMLElement): Promise<void> {
  const content = await query("content", {});
  URL.revokeObjectURL(imageAddress);
  imageAddress = URL.createObjectURL(content);
  const image = h("img", { src: imageAddress, alt: "The bytes as an image" });
  await image.decode();
  fill(holder, image, h("figcaption", {}, `${image.naturalWidth} × ${image.naturalHeight}`));
}

function draw({ selection: { part, role, contentSize } }: State): void {
  const [hadFocus, figure] = [panel.contains(document.activeElement), h("figure")];
  const facts = part && [part.type, `at 0x${hex(part.start)}`, counted(part.end - part.start, "byte")];
  const editor = part?.editor && editorOf(part.label, part.editor);
  const remark = role === "derived" && editor ? "The writer works this out, unless you set it." : REMARKS[role];
  fill(byId("Path"), part?.label ?? "", role !== "field" && span(`badge ${role}`, role));
  const about = h(
    "div",
    {},
    facts && h("p", { className: "facts" }, facts.filter(Boolean).join(" · ")),
    part?.doc && h("p", { className: "doc" }, part.doc),
    editor ?? (part?.value && h("p", { className: "shown" }, part.value)),
    part?.formula && h("p", {}, h("code", {}, `${editor ? "default" : "="} ${part.formula}`)),
    remark && h("p", { className: "aside" }, remark),
    part && h("div", { className: "actions" }, ...actionsOf(part, contentSize > 0)),
  );
  fill(panel, about, figure);
  if (hadFocus) byId("Tree").focus();
  const mayBeImage = part?.editor?.kind === "bytes" || part?.decodes || !part;
  if (mayBeImage && contentSize >= 16 && contentSize <= MOST_IMAGE) preview(figure).catch(() => undefined);
}

onState((now, old) => {
  const essence = (of: State | undefined): unknown => [of?.selection.part, of?.selection.role, of?.undo, of?.redo];
  if (differs(essence(now), essence(old))) draw(now);
});

onKeys(panel, {
  Escape: () => {
    const now = state();
    byId("Tree").focus();
    if (now) draw(now);
  },
});
