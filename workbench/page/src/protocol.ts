// The requests of `workbench/src/request.rs`, and their answers.

export type Target =
  | { at: "row"; row: number }
  | { at: "rows" | "bytes"; by: number }
  | { at: "byte"; space: number; offset: number }
  | { at: "path"; path: string }
  | { at: "line"; file: number; line: number }
  | { at: "inside" | "outside" };

export type Edit =
  | { how: "set"; path: string; value: string }
  | { how: "bytes" | "omit"; path: string }
  | { how: "arm"; path: string; label: string }
  | { how: "insert" | "duplicate" | "remove"; list: string; index: number }
  | { how: "move"; list: string; index: number; to: number }
  | { how: "conform" };

/** A request that is answered with the new state. */
export type Action =
  | { do: "poll" | "undo" | "redo" | "fix" | "reload" }
  | ({ do: "select" } & Target)
  | ({ do: "edit" } & Edit)
  | { do: "fold"; row?: number; open: boolean }
  | { do: "spec"; file: number; text: string }
  | { do: "search"; by: string; query: string }
  | { do: "compare"; name: string; derived: boolean }
  | { do: "save"; name?: string; overwrite: boolean }
  | { do: "saveSpec" | "reloadSpec"; file: number };

/** The other requests, each with its answer. */
export interface Queries {
  rows: [{ from: number; count: number }, Row[]];
  bytes: [{ space: number; from: number; count: number }, { hex: string; runs: Run[] }];
  text: [{ file: number }, string];
  json: [{ path: string }, string];
  content: [object, Blob];
}

export type Role = "field" | "derived" | "gap" | "packed" | "missed" | "unexplained";
/** A file of the spec and a line in it, both from 0. */
export type Line = [number, number];

export interface Row {
  depth: number;
  name: string;
  type: string;
  value: string;
  preview: string | null;
  role: Role;
  hue: number | null;
  open: boolean | null;
  offset: number;
  size: number | null;
  stops: boolean;
  waits: string | null;
}

export interface Run {
  size: number;
  role: Role;
  hue?: number | null;
  label?: string;
}

export type Editor =
  | { kind: "number" | "text"; value: string }
  | { kind: "bytes"; value: string | null }
  | { kind: "bool"; value: boolean }
  | { kind: "enum" | "flags"; value: string; members: [string, string][] }
  | { kind: "arm"; value: string; labels: string[] }
  | { kind: "json" };

export interface Part {
  row: number;
  label: string;
  type: string;
  value: string;
  doc: string;
  formula: string | null;
  start: number;
  end: number;
  line: Line | null;
  decodes: boolean;
  item: { list: string; index: number; count: number } | null;
  items: number | null;
  overrides: boolean;
  editor: Editor | null;
}

export interface Problem {
  file: number;
  from: [number, number];
  to: [number, number];
  error: boolean;
  code: string;
  message: string;
  hint: string | null;
}

export interface Finding {
  kind: string;
  label: string;
  old: string | null;
  new: string | null;
  target: Target | null;
}

export interface State {
  revision: number;
  file: { name: string; size: number; dirty: boolean; stale: boolean; reads: boolean };
  spec: {
    files: { name: string; used: boolean; dirty: boolean; conflict: boolean; version: number }[];
    problems: Problem[];
  };
  rows: number;
  failure: {
    kind: "unexplained" | "mismatch" | "limit" | "other";
    message: string;
    space: number;
    offset: number;
    line?: Line | null;
  } | null;
  refusal: { message: string; line: Line | null } | null;
  undo: string | null;
  redo: string | null;
  report: { title: string; summary: string; findings: Finding[] } | null;
  selection: {
    space: number;
    spaceSize: number;
    regions: string[];
    cursor: number;
    contentSize: number;
    role: Role;
    part: Part | null;
  };
}
