// The pane of values.

import { focusEditor, itemActions } from "./detail";
import { byId, counted, fill, h, hex, onKeys, span } from "./dom";
import type { Row } from "./protocol";
import { Scroller } from "./scroller";
import { act, coalesced, onState, query, select, state } from "./store";

/** Deeper levels are not indented further. */
const MOST_DEPTH = 24;

const pane = byId("Tree");
const scroller = new Scroller(pane, coalesced(draw));

async function draw(): Promise<void> {
  const from = scroller.first;
  const rows = await query("rows", { from, count: scroller.page + 1 });
  const selected = state()?.selection.part?.row;
  fill(scroller.view, ...rows.map((row, place) => rowElement(row, from + place, from + place === selected)));
  if (state()?.rows === 0) {
    const hint = "Write a first field in the spec, or take one from the inspector under the bytes.";
    fill(scroller.view, h("p", { className: "empty" }, hint));
  }
  pane.setAttribute("aria-activedescendant", `Row${selected}`);
}

function rowElement(row: Row, index: number, isSelected: boolean): HTMLElement {
  const value = row.stops ? "reading stops here" : row.value;
  const element = h(
    "div",
    {
      id: `Row${index}`,
      className: `row ${row.role}${row.stops ? " stops" : ""}`,
      role: "treeitem",
      ariaLevel: String(row.depth + 1),
      ariaSelected: String(isSelected),
      ariaExpanded: row.open === null ? null : String(row.open),
    },
    row.open === null ? span(`swatch ${row.role} hue${row.hue}`) : span("twist"),
    span("name", row.name),
    span(
      "said",
      value && span("value", value),
      row.waits && h("span", { className: "badge warning", title: row.waits }, "not written"),
      row.type && span("type", row.type),
      row.preview && span("preview", row.preview),
    ),
    span("offset", `0x${hex(row.offset)}`),
    span("size", row.size === null ? "" : String(row.size)),
  );
  element.style.setProperty("--depth", String(Math.min(row.depth, MOST_DEPTH)));
  // The row is drawn anew between the two presses of a double click, so presses are counted here.
  element.onmousedown = (event) => {
    const folds = (event.target as Element).matches(".twist") || event.detail === 2;
    if (folds && row.open !== null) act({ do: "fold", row: index, open: !row.open });
    else select({ at: "row", row: index }).then(() => folds && focusEditor());
  };
  return element;
}

onState((now, old) => {
  const row = now.selection.part?.row;
  scroller.resize(now.rows);
  if (row !== undefined && row !== old?.selection.part?.row) scroller.reveal(row);
  byId("Rows").textContent = counted(now.rows, "row");
});

const step = (by: number): Promise<boolean> => select({ at: "rows", by });
const onItem = (name: string): unknown => itemActions(state()?.selection.part)[name]?.();

onKeys(pane, {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  PageDown: () => step(scroller.page),
  PageUp: () => step(-scroller.page),
  Home: () => step(-Number.MAX_SAFE_INTEGER),
  End: () => step(Number.MAX_SAFE_INTEGER),
  ArrowRight: () => act({ do: "fold", open: true }),
  ArrowLeft: () => act({ do: "fold", open: false }),
  Enter: () => act({ do: "poll" }).then(focusEditor),
  Delete: () => onItem("Remove"),
  "+": () => onItem(state()?.selection.part?.item ? "Insert before" : "Add item"),
  "Mod+d": () => onItem("Duplicate"),
  "Alt+ArrowUp": () => onItem("Move up"),
  "Alt+ArrowDown": () => onItem("Move down"),
});
