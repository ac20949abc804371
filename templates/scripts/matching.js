// Finding what an ordinary keyboard types in text that was typeset.

const PLAIN = {
  "‘": "'", "’": "'", "ʼ": "'", "‚": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"',
  "−": "-", "–": "-", "—": "-", "‐": "-", "×": "x",
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ",
};

// Lower case, without accents and invisible marks.
function fold(text) {
  const plain = (character) =>
    [...character.normalize("NFKD").toLowerCase().replace(/[\p{Mn}\p{Cf}]/gu, "")]
      .map((part) => PLAIN[part] ?? part)
      .join("");
  return text.replace(/[^\0-\x7f]/gu, plain).toLowerCase();
}

// One pattern for each word, for folded text. Thousands match with or without their separators.
function patternsOf(query) {
  const SEPARATOR = String.raw`(?:[,.' ](?=\d{3}(?!\d)))?`;
  return (fold(query).match(/\S+/g) ?? []).map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const grouped = literal.replace(/(?<=\d)(?:(?:,|\\\.|')(?=\d{3}(?!\d))|(?=\d))/g, () => SEPARATOR);
    return new RegExp(grouped);
  });
}

// Where the patterns match, as [start, end] in the text as it stands.
function matchesIn(text, patterns) {
  const [starts, ends] = [[], []];
  let [folded, at] = ["", 0];
  for (const character of text) {
    folded += fold(character);
    while (starts.length < folded.length) {
      starts.push(at);
      ends.push(at + character.length);
    }
    at += character.length;
  }
  const anyWord = new RegExp(patterns.map(({ source }) => source).join("|"), "g");
  return [...folded.matchAll(anyWord)].map(({ index, 0: found }) => [starts[index], ends[index + found.length - 1]]);
}
