// Building elements. Text only ever goes in as text nodes, so nothing from a file or a spec is taken for markup.

type Child = Node | string | null | undefined | false;

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  fill(element, ...children);
  return Object.assign(element, properties);
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export const span = (className: string, ...children: Child[]): HTMLElement => h("span", { className }, ...children);

export function button(label: string, onclick: () => unknown, more: Partial<HTMLButtonElement> = {}): HTMLElement {
  return h("button", { type: "button", onclick, ...more }, label);
}

/** A message as a sentence, with what it has in backticks as code. */
export function prose(message: string): (Node | string)[] {
  const sentence = /^\S*[./]\S/.test(message) ? message : message.charAt(0).toUpperCase() + message.slice(1);
  return sentence.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

export const hex = (value: number, digits = 1): string => value.toString(16).padStart(digits, "0");

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs the handler of a key, as in `Alt+ArrowUp`. `Mod` is Control or Command. One that gives `false` passes. */
export function onKeys(target: HTMLElement | Document, keys: Record<string, (event: KeyboardEvent) => unknown>): void {
  target.addEventListener("keydown", (raw) => {
    const event = raw as KeyboardEvent;
    const isLetter = /^[a-z]$/i.test(event.key);
    const key = event.altKey && event.code.startsWith("Digit") ? event.code.slice(5) : event.key;
    const shift = event.shiftKey && (isLetter || key.length > 1);
    const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", shift && "Shift"];
    const handler = keys[[...held.filter(Boolean), isLetter ? key.toLowerCase() : key].join("+")];
    if (handler && !event.defaultPrevented && handler(event) !== false) event.preventDefault();
  });
}

/** Asks the user for a file. */
export function pickFile(use: (file: File) => unknown): void {
  const input = h("input", { type: "file", onchange: () => input.files?.[0] && use(input.files[0]) });
  input.click();
}
