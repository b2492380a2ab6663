// The pane of bytes.

import { button, byId, counted, fill, h, hex, onKeys, span } from "./dom";
import type { Run, State } from "./protocol";
import { Scroller } from "./scroller";
import { coalesced, onState, query, select, state } from "./store";

/** The width in pixels that sixteen bytes to a row need. */
const WIDE = 560;

const pane = byId("Bytes");
const scroller = new Scroller(pane, coalesced(draw));
let columns = 16;

export function fromHex(digits: string): Uint8Array {
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

async function draw(): Promise<void> {
  const [space, from, width] = [state()?.selection.space ?? 0, scroller.first * columns, columns];
  const window = await query("bytes", { space, from, count: (scroller.page + 1) * width });
  const [now, bytes] = [state(), fromHex(window.hex)];
  if (now?.selection.space !== space) return;
  const runs = window.runs.flatMap((run) => Array<Run>(run.size).fill(run));
  const rows = [];
  for (let start = 0; start < bytes.length; start += width) {
    const cells = (spell: (byte: number) => string): HTMLElement[] =>
      Array.from(bytes.subarray(start, start + width), (byte, column) => {
        const [place, run] = [start + column, runs[start + column]];
        const edges = `${runs[place - 1] === run ? "" : " first"}${runs[place + 1] === run ? "" : " last"}`;
        const className = `${run?.role} hue${run?.hue}${edges}${marks(now, from + place)}`;
        const cell = h("span", { className, title: run?.label ?? run?.role ?? "" }, spell(byte));
        cell.dataset.offset = String(from + place);
        return cell;
      });
    const digits = span("digits", ...cells((byte) => hex(byte, 2)));
    const letters = span("letters", ...cells((byte) => (byte > 31 && byte < 127 ? String.fromCharCode(byte) : "·")));
    rows.push(h("div", { className: "line" }, span("offset", hex(from + start, 8)), digits, letters));
  }
  scroller.view.style.setProperty("--columns", String(width));
  fill(scroller.view, ...rows);
}

function marks({ selection, failure }: State, offset: number): string {
  const isSelected = selection.part && offset >= selection.part.start && offset < selection.part.end;
  const isFault =
    (failure?.kind === "mismatch" || failure?.kind === "other") &&
    failure.space === selection.space &&
    Math.min(failure.offset, selection.spaceSize - 1) === offset;
  return `${isSelected ? " selected" : ""}${offset === selection.cursor ? " cursor" : ""}${isFault ? " fault" : ""}`;
}

function fit(reveals: boolean): void {
  const selection = state()?.selection;
  const wanted = pane.clientWidth >= WIDE ? 16 : 8;
  const hasChanged = wanted !== columns;
  columns = wanted;
  scroller.resize(Math.ceil((selection?.spaceSize ?? 0) / columns));
  if (selection && (reveals || hasChanged)) scroller.reveal(Math.floor(selection.cursor / columns));
}

new ResizeObserver(() => fit(false)).observe(pane);

onState(({ selection, file }, old) => {
  fit(selection.cursor !== old?.selection.cursor || selection.space !== old.selection.space);
  const leave = async (levels: number): Promise<void> => {
    for (let level = 0; level < levels; level++) await select({ at: "outside" });
    pane.focus();
  };
  const names = [file.name, ...selection.regions];
  const crumb = (name: string, place: number): HTMLElement =>
    place === names.length - 1 ? span("here", name) : button(name, () => leave(names.length - 1 - place));
  fill(byId("Regions"), ...names.map(crumb));
  byId("Size").textContent = counted(selection.spaceSize, "byte");
});

pane.onmousedown = (event) => {
  const offset = (event.target as HTMLElement).dataset.offset;
  const space = state()?.selection.space ?? 0;
  if (offset) select(event.detail === 2 ? { at: "inside" } : { at: "byte", space, offset: Number(offset) });
};

const step = (by: number): Promise<boolean> => select({ at: "bytes", by });

onKeys(pane, {
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  ArrowDown: () => step(columns),
  ArrowUp: () => step(-columns),
  PageDown: () => step(columns * scroller.page),
  PageUp: () => step(-columns * scroller.page),
  Home: () => step(-Number.MAX_SAFE_INTEGER),
  End: () => step(Number.MAX_SAFE_INTEGER),
  Enter: () => select({ at: "inside" }),
  Backspace: () => select({ at: "outside" }),
});
