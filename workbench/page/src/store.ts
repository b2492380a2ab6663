// The one way to the engine, and the state that it last gave.

import { byId, prose } from "./dom";
import type { Action, Edit, Queries, State, Target } from "./protocol";

type Listener = (state: State, old: State | undefined) => void;

const listeners: Listener[] = [];
let present: State | undefined;
let queue: Promise<unknown> = Promise.resolve();
let underway = 0;
let toastTimer = 0;

/** Sends one message. A build that runs the engine in the page would replace only this. */
async function send(request: object, attached?: Blob): Promise<unknown> {
  const body = new Blob([JSON.stringify(request), "\n", attached ?? ""]);
  const response = await fetch("api", { method: "POST", body }).catch(() => undefined);
  byId("Offline").hidden = response?.ok ?? false;
  if (!response?.ok) throw new Error("`sniff view` does not answer");
  if (!response.headers.get("content-type")?.includes("json")) return response.blob();
  const answer: unknown = await response.json();
  if (typeof answer === "object" && answer && "error" in answer) throw new Error(String(answer.error));
  return answer;
}

/** Requests go one at a time, so answers come in order. */
function enqueue<T>(job: () => Promise<T>): Promise<T> {
  const count = (change: number): void => {
    underway += change;
    document.body.toggleAttribute("aria-busy", underway > 0);
  };
  count(1);
  const done = queue.then(job);
  queue = done.catch(() => undefined).then(() => count(-1));
  return done;
}

export function query<K extends keyof Queries>(what: K, request: Queries[K][0]): Promise<Queries[K][1]> {
  return enqueue(() => send({ do: what, ...request })) as Promise<Queries[K][1]>;
}

/** Does something and shows the new state. A refusal is thrown. */
export function attempt(action: Action, attached?: Blob): Promise<State> {
  return enqueue(async () => {
    const [old, state] = [present, (await send(action, attached)) as State];
    present = state;
    if (differs(old, state)) for (const listener of listeners) listener(state, old);
    return state;
  });
}

/** The same, but a refusal is shown. Says whether it was done. */
export function act(action: Action, attached?: Blob): Promise<boolean> {
  return attempt(action, attached).then(() => true, complain);
}

export const select = (target: Target): Promise<boolean> => act({ do: "select", ...target });
export const edit = (change: Edit, attached?: Blob): Promise<boolean> => act({ do: "edit", ...change }, attached);
export const state = (): State | undefined => present;
export const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

export function onState(listener: Listener): void {
  listeners.push(listener);
}

export function tell(message: string, isError = false): void {
  const toast = byId("Toast");
  toast.replaceChildren(...prose(message));
  toast.className = isError ? "toast error" : "toast";
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), isError ? 8000 : 2500);
}

export function complain(error: unknown): false {
  tell(error instanceof Error ? error.message : String(error), true);
  return false;
}

/** Wraps a job so that calls during a run lead to just one more run. */
export function coalesced(job: () => Promise<void>): () => void {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await job().catch(complain);
    }
    isRunning = false;
  };
}
