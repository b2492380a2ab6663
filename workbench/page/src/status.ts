// The line at the foot of the page: the most pressing thing, and the way out of it.

import { button, byId, fill, prose, span } from "./dom";
import type { State } from "./protocol";
import { act, edit, onState, select } from "./store";

type Status = [kind: string, title: string, message: string, actions?: Record<string, () => unknown>];

function statusOf({ file, spec, failure, refusal }: State): Status {
  const conflict = spec.files.findIndex((one) => one.conflict);
  if (refusal) {
    const actions = { "Conform the value": () => edit({ how: "conform" }), "Take it back": () => act({ do: "undo" }) };
    return ["error", "Not written", refusal.message, actions];
  }
  if (conflict >= 0) {
    const message = `\`${spec.files[conflict]?.name}\` has changed on disk while you were editing it.`;
    return ["warning", "Conflict", message, { "Drop my edits": () => act({ do: "reloadSpec", file: conflict }) }];
  }
  if (file.stale) {
    return ["warning", "Out of date", `\`${file.name}\` has changed on disk.`, { Reload: () => act({ do: "reload" }) }];
  }
  if (spec.problems.some((problem) => problem.error)) {
    return ["warning", "The spec has mistakes", "The values are those of its last text that had none."];
  }
  if (!failure) return ["good", "The file reads", file.dirty ? "The edits are valid, and not saved yet." : ""];
  if (failure.kind === "limit") return ["warning", "Cut short", failure.message];
  const actions = {
    "Go there": () => select({ at: "byte", space: failure.space, offset: failure.offset }),
    ...(failure.kind === "mismatch" && { "Renew checksums": () => act({ do: "fix" }) }),
  };
  const isStart = failure.kind === "unexplained";
  return [isStart ? "warning" : "error", isStart ? "More to explain" : "Reading stops", failure.message, actions];
}

onState((now) => {
  const [kind, title, message, actions = {}] = statusOf(now);
  const bar = byId("Status");
  const words = span("message", ...prose(message));
  words.title = message;
  bar.className = `status ${kind}`;
  fill(bar, span("title", title), words, ...Object.entries(actions).map(([label, run]) => button(label, run)));
});
