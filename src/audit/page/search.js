// Matching a query to text, whatever the case, width, script and punctuation of either.

const PUNCTUATION = /[\p{P}\p{Z}\p{Cc}\p{Cf}\p{Variation_Selector}~─⋯]/gu;
const VARIANTS = new Map(Object.entries(variants));

// Each character is folded alone, so that any part of a text folds to a part of the folded text.
function fold(text) {
  let folded = "";
  for (const character of text.normalize("NFKD").toLowerCase().replaceAll("ς", "σ")) folded += VARIANTS.get(character) ?? character;
  return folded;
}

const foldWords = (text) => fold(text).replace(PUNCTUATION, "");

// Gives a function from a query to a test of a row. `textsOf` gives a row's texts, and no match spans two of them.
function searcher(textsOf) {
  const folded = new Map();
  const wordsOf = (row) => {
    if (!folded.has(row)) folded.set(row, textsOf(row).map(foldWords).join("\n"));
    return folded.get(row);
  };
  return (query) => {
    const [words, marks] = [foldWords(query), fold(query).trim()];
    if (words) return (row) => wordsOf(row).includes(words);
    // A query of punctuation alone looks for that punctuation.
    if (marks) return (row) => textsOf(row).some((text) => fold(text).includes(marks));
    return () => true;
  };
}
