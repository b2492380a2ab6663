// Colours for the text of a spec.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const KEYWORDS = new Set(
  `align and as assert at big bits by const default each else endian enum extern fill flags fn for form format from if
   import in initial last let little loop match new next not number once or ref scope table through try type unread until
   uses while within`.split(/\s+/),
);
const TYPES = /^(?:[uif]\d+(?:le|be)?|u?int\d*|[us]leb128|bool|byte|char|cstring|latin1|utf\d+(?:le|be)?|[A-Z]\w*)$/;

const sniff = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^b?"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^\d\w*/)) return "number";
    if (!stream.match(/^(?:\w+|.)/)) return null;
    if (TYPES.test(stream.current())) return "typeName";
    return KEYWORDS.has(stream.current()) ? "keyword" : null;
  },
  languageData: { commentTokens: { line: "//" } },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--soft)" },
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: [tags.string, tags.number], color: "var(--guard)" },
]);

export const isSniff = (name: string): boolean => !/\.(?:ksy|md|rs|wiki)$/i.test(name);

export function languageOf(name: string): Extension {
  return isSniff(name) ? [sniff, syntaxHighlighting(colours)] : [];
}
