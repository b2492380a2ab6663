// A list of which only the rows on screen exist.

import { h } from "./dom";

/** The height of a row, as `--row` in the style sheet has it. */
const ROW = 22;
/** Browsers cap the height of an element, so a longer list is scaled to this. */
const MOST_HEIGHT = 4_000_000;

export class Scroller {
  /** Holds the rows from `first` on. */
  readonly view = h("div", { className: "view" });
  first = 0;
  private total = 0;
  private readonly extent = h("div", {}, this.view);
  /** Where this class has put the scroll bar, which may be too coarse to give `first` back. */
  private placedAt = 0;
  private wheeled = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly draw: () => void,
  ) {
    element.append(this.extent);
    element.addEventListener("scroll", () => {
      if (element.scrollTop === this.placedAt) return;
      this.placedAt = element.scrollTop;
      this.first = Math.round(Math.min(1, element.scrollTop / this.travel) * this.last);
      draw();
    });
    element.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    new ResizeObserver(() => this.resize(this.total)).observe(element);
  }

  /** How many rows fit whole. */
  get page(): number {
    return Math.max(1, Math.floor(this.element.clientHeight / ROW));
  }

  private get last(): number {
    return Math.max(0, this.total - this.page);
  }

  private get travel(): number {
    return Math.max(1, Math.min(this.last * ROW, MOST_HEIGHT));
  }

  resize(total: number): void {
    this.total = total;
    const height = this.element.clientHeight;
    this.view.style.height = `${height}px`;
    this.extent.style.height = `${height + (this.last > 0 ? this.travel : 0)}px`;
    this.moveTo(this.first);
  }

  /** Brings a row on screen: just so if it is near, and else to the upper middle. */
  reveal(row: number): void {
    const least = Math.min(row, Math.max(this.first, row - this.page + 1));
    this.moveTo(Math.abs(least - this.first) > 2 ? row - Math.floor(this.page / 3) : least);
  }

  private moveTo(row: number): void {
    this.first = Math.max(0, Math.min(row, this.last));
    this.element.scrollTop = (this.first / Math.max(1, this.last)) * this.travel;
    this.placedAt = this.element.scrollTop;
    this.draw();
  }

  /** A scaled list still moves row by row under the wheel. */
  private turn(event: WheelEvent): void {
    if (this.last * ROW <= MOST_HEIGHT || event.ctrlKey) return;
    event.preventDefault();
    this.wheeled += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / ROW : event.deltaY;
    const rows = Math.trunc(this.wheeled);
    this.wheeled -= rows;
    this.moveTo(this.first + rows);
  }
}
