"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function setUpTheme() {
  const button = document.getElementById("Theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => (button.textContent = dark ? "Light theme" : "Dark theme");
  button.addEventListener("click", () => {
    dark = !dark;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    label();
  });
  label();
  button.hidden = false;
}

// A row stays if each word is in it or in the heading above it; a section stays if a row in it does.
function setUpFilter() {
  const input = document.getElementById("Filter");
  const rows = all("main tbody tr").map((row) => {
    const parts = [row.closest("section").firstElementChild, ...row.cells];
    return { row, text: parts.map((part) => part.textContent).join(" ").toLowerCase() };
  });
  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const filtering = words.length > 0;
    for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
    for (const part of all("main section, .versions, .bitmap, .sample, section > .table")) {
      part.hidden = filtering && !part.querySelector("tbody tr:not([hidden])");
    }
    for (const link of all("nav a")) {
      link.parentElement.hidden = document.getElementById(link.getAttribute("href").slice(1)).hidden;
    }
    document.querySelector(".intro").hidden = filtering;
    const count = filtering ? rows.filter(({ row }) => !row.hidden && row.offsetParent).length : 0;
    const matches = count === 1 ? "1 match" : `${count || "No"} matches`;
    document.getElementById("Matches").value = filtering ? matches : "";
  };
  const clear = () => {
    input.value = "";
    apply();
  };
  input.addEventListener("input", () => {
    apply();
    scrollTo(0, 0);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && input.value) clear();
    if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.focus();
    }
  });
  // A link may lead to a section that the filter hides.
  document.addEventListener("click", (event) => {
    if (input.value && event.target.closest("a[href^='#']")) clear();
  });
  input.hidden = false;
}

function setUpSample(sample) {
  const [dump, table] = sample.children;
  const reveal = (pane, part) => {
    const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
    if (inner.top < outer.top + 32 || inner.bottom > outer.bottom) {
      pane.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  };
  let current = null;
  const light = (event) => {
    const source = event.target.closest("[data-row], [data-rows]");
    if (source === current) return;
    current = source;
    for (const part of all(".lit", sample)) part.classList.remove("lit");
    if (!source) return;
    const ids = (source.dataset.row ?? source.dataset.rows).split(" ");
    const parts = all(ids.map((id) => `[data-row="${id}"], [data-rows~="${id}"]`).join(), sample);
    for (const part of parts) part.classList.add("lit");
    const other = dump.contains(source) ? table : dump;
    const counterpart = parts.find((part) => other.contains(part));
    if (counterpart) reveal(other, counterpart);
  };
  // Not `pointerover`, which a resting pointer gets when the keyboard scrolls the page.
  for (const kind of ["pointermove", "pointerdown", "focusin"]) sample.addEventListener(kind, light);
  sample.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(event));
  sample.classList.add("live");
}

setUpTheme();
setUpFilter();
all(".sample").forEach(setUpSample);
const narrow = matchMedia("(max-width: 60rem)");
const foldContents = () => (document.querySelector("nav details").open = !narrow.matches);
narrow.addEventListener("change", foldContents);
foldContents();
