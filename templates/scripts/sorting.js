// Tables that sort by a click on a head.

// The marks that labpress wrote this page's numbers with.
const decimalMark = document.currentScript.dataset.decimalMark ?? ".";

// Numbers come first, then words, then gaps, whichever way a column is sorted.
function sortKey(cell) {
  const text = cell?.textContent.trim() ?? "";
  const plain = text
    .replace(/\s×\s10(?=[⁻⁰¹²³⁴-⁹])/, "e")
    .normalize("NFKC")
    .replace(/\p{Cf}|[A-Z]{0,3}\p{Sc} ?|%/gu, "")
    .replace(/(?<=\d)[,.'’ ](?=\d{2,3})/g, (mark) => (mark === decimalMark ? mark : ""))
    .replace(decimalMark, ".")
    .replaceAll("−", "-")
    .replace("∞", "Infinity");
  const number = parseFloat(plain);
  return { text, number, kind: text === "—" || !text ? 2 : Number(isNaN(number)) };
}

// Clicks on a head give ascending order, descending order, and the author's order again.
function enableSorting(table) {
  const rows = all("tbody tr", table);
  const hasMergedCells = table.querySelector("[rowspan], :is(tbody, thead tr:last-child) [colspan]");
  const isPlainGrid = table.tBodies.length === 1 && !hasMergedCells;
  if (rows.length < 2 || !isPlainGrid) return;
  const { compare } = new Intl.Collator(page.lang || undefined, { numeric: true });
  for (const head of all("thead tr:last-child th:not(:has(a), :empty)", table)) {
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

whenParsed(() => all("table").forEach(enableSorting));
