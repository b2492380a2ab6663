// The lines between the panes, which can be dragged, or moved with the arrow keys.

import { onKeys } from "./dom";

const LEAST = 200;
const STEP = 32;

for (const splitter of document.querySelectorAll<HTMLElement>(".splitter")) {
  // The middle pane takes what is left, so each line sizes the pane on its outer side.
  const isLeft = splitter.dataset.side === "left";
  const pane = (isLeft ? splitter.previousElementSibling : splitter.nextElementSibling) as HTMLElement;
  const moveTo = (x: number): void => {
    const width = Math.max(LEAST, Math.min(isLeft ? x : innerWidth - x, innerWidth - 2 * LEAST));
    splitter.parentElement?.style.setProperty(isLeft ? "--left" : "--right", `${width}px`);
    splitter.ariaValueNow = String(Math.round((100 * width) / innerWidth));
  };
  const edge = (): number => pane.getBoundingClientRect()[isLeft ? "right" : "left"];
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = (event) => splitter.hasPointerCapture(event.pointerId) && moveTo(event.clientX);
  onKeys(splitter, { ArrowLeft: () => moveTo(edge() - STEP), ArrowRight: () => moveTo(edge() + STEP) });
}
