// Dark mode, search and sortable tables. Every page reads whole without them.
"use strict";

(() => {
  const page = document.documentElement;
  const root = document.currentScript.dataset.root;
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function setTheme(chosen) {
    if (chosen) page.dataset.theme = chosen;
    try {
      if (chosen) localStorage.labpressTheme = chosen;
      else if (localStorage.labpressTheme) page.dataset.theme = localStorage.labpressTheme;
    } catch {
      // Storage may be forbidden. The choice then lasts for this page.
    }
  }

  function hit(words, report, title, [heading, anchor, text]) {
    const all = `${title} ${heading} ${text}`.toLowerCase();
    if (!words.every((word) => all.includes(word))) return [];
    const start = Math.max(0, text.toLowerCase().indexOf(words[0]) - 50);
    return {
      rank: words.filter((word) => (heading || title).toLowerCase().includes(word)).length,
      href: `${root}${encodeURIComponent(report)}/index.html${anchor && "#" + anchor}`,
      label: heading ? `${title} › ${heading}` : title,
      excerpt: `${start ? "…" : ""}${text.slice(start, start + 160)}…`,
    };
  }

  function search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length) return [];
    const links = window.searchIndex
      .flatMap(([report, title, sections]) => sections.flatMap((s) => hit(words, report, title, s)))
      .sort((a, b) => b.rank - a.rank)
      .slice(0, 20)
      .map(({ href, label, excerpt }) => make("a", { href }, make("b", {}, label), excerpt));
    return links.length ? links : [make("p", {}, "Nothing found.")];
  }

  function enableSearch(form) {
    const [input, hits] = [form.querySelector("input"), form.querySelector(".hits")];
    let loaded;
    input.addEventListener("input", async () => {
      loaded ??= new Promise((onload) =>
        document.head.append(make("script", { src: `${root}assets/search-index.js`, onload })),
      );
      await loaded;
      hits.replaceChildren(...search(input.value));
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      hits.querySelector("a")?.click();
    });
    document.addEventListener("click", ({ target }) => target === input || hits.replaceChildren());
  }

  function numberIn(text) {
    const plain = text
      .replace(/\s×\s10(.*)/, (_, power) => `e${power.normalize("NFKC")}`)
      .replaceAll("−", "-")
      .replace("∞", "Infinity")
      .replace(/[,%$€£]/g, "");
    return plain ? Number(plain) : NaN;
  }

  function sortBy(head) {
    const direction = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentElement.cells) other.ariaSort = null;
    head.ariaSort = direction > 0 ? "ascending" : "descending";
    const body = head.closest("table").tBodies[0];
    const text = (row) => row.cells[head.cellIndex]?.textContent.trim() ?? "";
    const isGap = (cell) => cell === "—" || !cell;
    const compare = (a, b) =>
      isGap(a) - isGap(b) ||
      direction * (numberIn(a) - numberIn(b) || a.localeCompare(b, undefined, { numeric: true }));
    body.append(...[...body.rows].sort((a, b) => compare(text(a), text(b))));
  }

  page.classList.add("scripted");
  setTheme();
  document.addEventListener("DOMContentLoaded", () => {
    document.querySelector(".theme")?.addEventListener("click", () => {
      setTheme(getComputedStyle(page).colorScheme === "dark" ? "light" : "dark");
    });
    document.querySelectorAll(".search").forEach(enableSearch);
    for (const head of document.querySelectorAll("thead th:not(:has(a))")) {
      head.append(make("button", { type: "button" }, ...head.childNodes));
      head.addEventListener("click", () => sortBy(head));
    }
  });
})();
