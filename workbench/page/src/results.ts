// The panel under the spec: its mistakes, or else the last report.

import { byId, counted, fill, h, prose, span } from "./dom";
import type { Finding, Problem } from "./protocol";
import { showLine } from "./spec";
import { differs, onState, select } from "./store";

function entry(onclick: (() => unknown) | null, ...children: (Node | string | false)[]): HTMLElement {
  return h("li", {}, h("button", { type: "button", onclick, disabled: !onclick }, ...children));
}

function problemEntry({ file, from, error, code, message, hint }: Problem): HTMLElement {
  return entry(
    () => showLine([file, from[0]]),
    span(`badge ${error ? "error" : "warning"}`, code),
    span("words", `Line ${from[0] + 1}: `, ...prose(message), hint && span("hint", ...prose(hint))),
  );
}

function findingEntry({ kind, label, old, new: value, target }: Finding): HTMLElement {
  const values = span("values", old !== null && h("del", {}, old), old !== null && value !== null && " → ", value);
  return entry(
    target && (() => select(target)),
    kind !== "found" && span(`badge ${kind}`, kind),
    kind === "warning" ? span("words", ...prose(label)) : span("words", span("label", label), " ", values),
  );
}

onState(({ spec: { problems }, report }, old) => {
  if (!differs([problems, report], [old?.spec.problems, old?.report])) return;
  const errors = problems.filter((problem) => problem.error).length;
  const shown = errors ? null : report;
  const tally = errors ? counted(errors, "mistake") : counted(problems.length, "warning");
  const idle = "After an edit, this lists the counts, offsets and checksums that the writer has changed.";
  byId("ResultsTitle").textContent = shown?.title ?? (problems.length ? `${tally} in the spec` : "");
  fill(
    byId("Results"),
    (shown || !problems.length) && h("p", { className: "aside" }, shown?.summary ?? idle),
    h("ul", {}, ...(shown ? shown.findings.map(findingEntry) : problems.map(problemEntry))),
  );
  byId("Results").scrollTop = 0;
  byId("WithDerived").hidden = !shown?.title.startsWith("Compared with");
});
