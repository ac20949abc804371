// Dark mode, search and sortable tables. Every page reads whole without them.
"use strict";

(() => {
  const page = document.documentElement;
  const root = document.currentScript.dataset.root;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // Strings among the children become text, never markup.
  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function setTheme(chosen) {
    if (chosen) page.dataset.theme = chosen;
    try {
      if (chosen) localStorage.labpressTheme = chosen;
      else if (localStorage.labpressTheme) page.dataset.theme = localStorage.labpressTheme;
    } catch {
      // Storage may be forbidden. The choice then lasts for this page.
    }
  }

  // A script, because a page opened from disk may not fetch JSON.
  async function loadSections() {
    const src = `${root}assets/search-index.js`;
    await new Promise((onload) => document.head.append(make("script", { src, onload })));
    const titles = window.searchIndex.map(([, title]) => title);
    return window.searchIndex.flatMap(([report, title, sections]) => {
      const isShared = titles.indexOf(title) !== titles.lastIndexOf(title);
      const name = isShared ? `${title} (${report})` : title;
      return sections.map(([heading, anchor, text]) => ({
        href: `${root}${encodeURIComponent(report)}/index.html${anchor && "#" + anchor}`,
        label: heading ? `${name} › ${heading}` : name,
        heading: heading || name,
        text,
      }));
    });
  }

  function excerpt(text, anyWord) {
    const start = text.lastIndexOf(" ", text.search(anyWord) - 40) + 1;
    const passage = (start ? "…" : "") + text.slice(start).replace(/^(.{150}\S{0,30}).+/u, "$1…");
    return passage.split(anyWord).map((piece, at) => (at % 2 ? make("mark", {}, piece) : piece));
  }

  function search(sections, query) {
    const words = query.match(/\S+/g)?.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    if (!words) return [];
    const patterns = words.map((word) => new RegExp(word, "i"));
    const anyWord = new RegExp(`(${words.join("|")})`, "i");
    const found = (text) => patterns.filter((pattern) => pattern.test(text)).length;
    const rank = ({ heading, text }) => 2 * found(heading) + found(text);
    const links = sections
      .filter((section) => rank(section) && found(`${section.label} ${section.text}`) === words.length)
      .sort((a, b) => rank(b) - rank(a))
      .slice(0, 20)
      .map(({ href, label, text }) => make("a", { href }, make("b", {}, label), ...excerpt(text, anyWord)));
    return links.length ? links : [make("p", {}, "Nothing found.")];
  }

  function enableSearch(form) {
    const [input, hits] = [form.querySelector("input"), form.querySelector(".hits")];
    let sections;
    const show = async () => hits.replaceChildren(...search(await (sections ??= loadSections()), input.value));
    input.addEventListener("input", show);
    input.addEventListener("click", show);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      await show();
      hits.querySelector("a")?.click();
    });
    form.addEventListener("keydown", (event) => {
      const stops = all("input, a", form);
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        stops[stops.indexOf(event.target) + step]?.focus();
      } else if (event.key === "Escape") {
        input.focus();
        hits.replaceChildren();
      }
    });
    document.addEventListener("click", ({ target }) => target === input || hits.replaceChildren());
  }

  // Numbers come first, then words, then gaps, whichever way a column is sorted.
  function sortKey(cell) {
    const text = cell?.textContent.trim() ?? "";
    const plain = text
      .replace(/\s×\s10(?=[⁻⁰¹²³⁴-⁹])/, "e")
      .normalize("NFKC")
      .replaceAll("−", "-")
      .replace("∞", "Infinity")
      .replace(/[,$€£]/g, "");
    const number = parseFloat(plain);
    return { text, number, kind: text === "—" || !text ? 2 : Number(isNaN(number)) };
  }

  // Clicks on a head give ascending order, descending order, and the author's order again.
  function enableSorting(table) {
    const rows = all("tbody tr", table);
    if (rows.length < 2) return;
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    for (const head of all("thead th:not(:has(a))", table)) {
      head.append(make("button", { type: "button" }, ...head.childNodes));
      head.addEventListener("click", () => {
        const sign = { ascending: -1, descending: 0 }[head.ariaSort] ?? 1;
        for (const other of head.parentElement.cells) other.ariaSort = null;
        const keys = rows.map((row) => ({ row, ...sortKey(row.cells[head.cellIndex]) }));
        if (sign) {
          head.ariaSort = sign > 0 ? "ascending" : "descending";
          keys.sort((a, b) => a.kind - b.kind || sign * (a.number - b.number || compare(a.text, b.text)));
        }
        table.tBodies[0].append(...keys.map(({ row }) => row));
      });
    }
  }

  function followReader(outline) {
    const links = all("a", outline);
    const isReached = (link) =>
      document.getElementById(link.getAttribute("href").slice(1))?.getBoundingClientRect().top < 100;
    addEventListener("scroll", () => {
      const current = links.findLast(isReached);
      for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    });
  }

  // Whatever scrolls must be within reach of the keyboard.
  const scrollers = new ResizeObserver((entries) => {
    for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  });

  page.classList.add("scripted");
  setTheme();
  document.addEventListener("DOMContentLoaded", () => {
    document.querySelector(".theme")?.addEventListener("click", () => {
      setTheme(getComputedStyle(page).colorScheme === "dark" ? "light" : "dark");
    });
    all(".search").forEach(enableSearch);
    all("table").forEach(enableSorting);
    all(".outline").forEach(followReader);
    document.fonts.ready.then(() => all("pre, .equation").forEach((box) => scrollers.observe(box)));
  });
})();
