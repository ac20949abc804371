// Arriving from the search: the words are marked, and the first in the section comes into view.

const UNSEARCHED = "nav, .links, script, style, svg";
const BLOCKS = "p, li, td, th, pre, div, figcaption, h1, h2, h3, h4, h5, h6, main";

function textsByBlock(main) {
  const blocks = new Map();
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    if (parent.closest(UNSEARCHED)) continue;
    const block = parent.closest(BLOCKS);
    if (!blocks.has(block)) blocks.set(block, []);
    blocks.get(block).push(walker.currentNode);
  }
  return blocks.values();
}

// A word may run over several nodes, as in highlighted code.
function markWords(nodes, patterns) {
  const matches = matchesIn(nodes.map(({ data }) => data).join(""), patterns).reverse();
  let offset = 0;
  for (const node of nodes) {
    const { length } = node;
    for (const [start, end] of matches.filter(([start, end]) => start < offset + length && end > offset)) {
      const range = new Range();
      range.setStart(node, Math.max(start - offset, 0));
      range.setEnd(node, Math.min(end - offset, node.length));
      range.surroundContents(make("mark", { className: "found" }));
    }
    offset += length;
  }
}

function showFirstMark() {
  const section = document.querySelector(":target");
  const follows = (mark) => !section || section.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING;
  const first = all(".found").find(follows);
  first?.closest("details")?.setAttribute("open", "");
  first?.scrollIntoView({ block: "center", inline: "center" });
}

async function land() {
  const patterns = patternsOf(new URLSearchParams(location.search).get("mark") ?? "");
  if (!patterns.length) return;
  // Without the words in the address, the next hit loads afresh, and Back keeps the reader's place.
  history.replaceState(null, "", location.pathname + location.hash);
  for (const nodes of textsByBlock(document.querySelector("main"))) markWords(nodes, patterns);
  // A formula is a picture, which is marked whole.
  for (const formula of all("main .maths")) {
    if (patterns.some((pattern) => pattern.test(fold(formula.dataset.text ?? "")))) formula.classList.add("found");
  }
  await document.fonts.ready;
  showFirstMark();
}

addEventListener("load", land);
