// The search box, and its list of hits.

const MOST_HITS = 20;
const [EXCERPT_BEFORE, EXCERPT_AFTER] = [40, 110];

// A script, because a page opened from disk may not fetch JSON.
async function loadSections() {
  const src = `${root}assets/search-index.js`;
  await new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));
  const sharing = new Map();
  for (const { title } of window.searchIndex) sharing.set(title, sharing.has(title));
  return window.searchIndex.flatMap(({ folder, group, name, title, authors, sections }) => {
    const report = sharing.get(title) ? `${title} (${name})` : title;
    return sections.map(([heading, anchor, body], at) => {
      const text = at || !authors ? body : `${authors}. ${body}`;
      return {
        address: `${root}${encodeURIComponent(folder)}/index.html`,
        anchor,
        kind: `${group}#${anchor}`,
        place: heading ? `${report} › ${heading}` : report,
        text,
        folded: { heading: fold(heading || report), text: fold(text), report: fold(`${report} ${authors}`) },
      };
    });
  });
}

// The best first, but a roster's thirty copies of one section wait behind all that differs.
function ranked(sections, patterns) {
  const found = (text) => patterns.filter((pattern) => pattern.test(text)).length;
  const hasAll = ({ heading, text, report }) => patterns.every((p) => p.test(heading) || p.test(text) || p.test(report));
  const hits = sections
    .filter(({ folded }) => hasAll(folded))
    .map((section) => ({ ...section, score: 2 * found(section.folded.heading) + found(section.folded.text) }))
    .filter(({ score }) => score)
    .sort((a, b) => b.score - a.score);
  const seen = new Set();
  const isNew = hits.map(({ kind }) => !seen.has(kind) && seen.add(kind));
  return [...hits.filter((_, at) => isNew[at]), ...hits.filter((_, at) => !isNew[at])];
}

function excerpt(text, patterns) {
  const matches = matchesIn(text, patterns);
  const [first, last] = matches[0] ?? [0, 0];
  // Cut between words, where the script has spaces.
  const [from, to] = [Math.max(0, first - EXCERPT_BEFORE), last + EXCERPT_AFTER];
  const start = from && from + text.slice(from, first).indexOf(" ") + 1;
  const end = to + Math.max(0, text.slice(to, to + EXCERPT_BEFORE).indexOf(" "));
  const pieces = [start ? "…" : ""];
  let at = start;
  for (const [opens, closes] of matches.filter(([, closes]) => closes <= end)) {
    pieces.push(text.slice(at, opens), make("mark", {}, text.slice(opens, closes)));
    at = closes;
  }
  return [...pieces, text.slice(at, end), end < text.length ? "…" : ""];
}

function hitsFor(sections, query) {
  const patterns = patternsOf(query);
  if (!patterns.length) return [];
  const links = ranked(sections, patterns)
    .slice(0, MOST_HITS)
    .map(({ address, anchor, place, text }) => {
      const href = `${address}?${new URLSearchParams({ mark: query.trim() })}${anchor && "#" + anchor}`;
      return make("a", { href, dir: "auto" }, make("b", {}, place), ...excerpt(text, patterns));
    });
  return links.length ? links : [make("p", {}, label("Nothing found."))];
}

function enableSearch(form) {
  const [input, hits] = [form.querySelector("input"), form.querySelector(".hits")];
  const close = () => hits.replaceChildren();
  let sections;
  async function show() {
    try {
      hits.replaceChildren(...hitsFor(await (sections ??= loadSections()), input.value));
    } catch {
      sections = null; // so that the next key tries again
      hits.replaceChildren(make("p", {}, label("The search could not be loaded. Type to try again.")));
    }
    if (!form.contains(document.activeElement)) close();
  }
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
      close();
    }
  });
  // Safari gives a clicked link no focus, and the list would close before the click.
  hits.addEventListener("mousedown", (event) => event.preventDefault());
  form.addEventListener("focusout", ({ relatedTarget }) => form.contains(relatedTarget) || setTimeout(close));
  document.addEventListener("click", ({ target }) => target === input || close());
}

whenParsed(() => all(".search").forEach(enableSearch));
