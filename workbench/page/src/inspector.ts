// What the bytes at the cursor would be as each type.

import { fromHex } from "./bytes";
import { button, byId, fill, h, hex } from "./dom";
import { appendField } from "./spec";
import { coalesced, onState, query, state } from "./store";

const LOOKAHEAD = 64;

type Reading = [type: string, value: string] | undefined;

function integer(bytes: Uint8Array, bits: number, isSigned: boolean, order: string): Reading {
  const own = [...bytes.subarray(0, bits / 8)];
  const raw = (order === "le" ? own.reverse() : own).reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  const value = isSigned ? BigInt.asIntN(bits, raw) : raw;
  return own.length === bits / 8 ? [`${isSigned ? "i" : "u"}${bits}${bits > 8 ? order : ""}`, `${value}`] : undefined;
}

function float(bytes: Uint8Array, bits: number, order: string): Reading {
  if (bytes.length < bits / 8) return undefined;
  const view = new DataView(bytes.buffer);
  const value = bits === 32 ? view.getFloat32(0, order === "le") : view.getFloat64(0, order === "le");
  const short = Number(value.toPrecision(bits === 32 ? 7 : 10));
  return [`f${bits}${order}`, Math.abs(short) >= 1e12 ? short.toExponential() : String(short)];
}

function leb128(bytes: Uint8Array, isSigned: boolean): Reading {
  const groups = [...bytes.subarray(0, bytes.subarray(0, 10).findIndex((byte) => byte < 0x80) + 1)];
  const raw = groups.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n);
  const value = isSigned ? BigInt.asIntN(7 * groups.length, raw) : raw;
  return groups.length ? [isSigned ? "sleb128" : "uleb128", `${value}`] : undefined;
}

/** The text up to the first control character, or rare one such as other data gives, as a field of that length. */
function text(bytes: Uint8Array, encoding: string, type: string): Reading {
  const found = /^[^\p{C}\uFFFD\u2020-\u2FFF\u3100-\u4DFF]+/u.exec(new TextDecoder(encoding).decode(bytes))?.[0];
  if (!found) return undefined;
  return [`${type}[${encoding === "utf-8" ? new TextEncoder().encode(found).length : found.length}]`, found];
}

async function draw(): Promise<void> {
  const { space = 0, cursor = 0 } = state()?.selection ?? {};
  const bytes = fromHex((await query("bytes", { space, from: cursor, count: LOOKAHEAD })).hex);
  const failure = state()?.failure;
  const isNext = failure?.kind === "unexplained" && failure.offset === cursor && space === 0;
  const cell = (reading: Reading, colSpan = 1): HTMLElement => {
    const [type, value] = reading ?? ["", ""];
    const title = isNext ? `Add a field of type ${type} to the spec` : value;
    return h("td", { colSpan, title }, isNext && reading ? button(value, () => appendField(type), { title }) : value);
  };
  const row = (name: string, ...cells: HTMLElement[]): HTMLElement => h("tr", {}, h("th", {}, name), ...cells);
  const both = (name: string, read: (order: string) => Reading): HTMLElement =>
    row(name, cell(read("le")), cell(read("be")));
  const wide = [16, 32, 64].flatMap((bits) =>
    [false, true].map((signed) => both(`${signed ? "i" : "u"}${bits}`, (order) => integer(bytes, bits, signed, order))),
  );
  fill(
    byId("Readings"),
    ...wide,
    ...[32, 64].map((bits) => both(`f${bits}`, (order) => float(bytes, bits, order))),
    row("utf16", cell(text(bytes, "utf-16le", "utf16le")), cell(text(bytes, "utf-16be", "utf16be"))),
  );
  fill(
    byId("Plain"),
    row("u8, i8", cell(integer(bytes, 8, false, "")), cell(integer(bytes, 8, true, ""))),
    row("leb128", cell(leb128(bytes, false)), cell(leb128(bytes, true))),
    row("utf8", cell(text(bytes, "utf-8", "utf8"), 2)),
  );
  const bits = bytes[0]?.toString(2).padStart(8, "0");
  byId("Cursor").textContent = `0x${hex(cursor)} (${cursor})${bits ? ` · ${bits}` : ""}`;
  byId("Adding").hidden = !isNext;
}

onState(coalesced(draw));
