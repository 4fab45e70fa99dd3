// Finding melodies by what a person remembers of them, however it is spelled or punctuated.

const PLAIN_LETTERS = { ß: "ss", ø: "o", æ: "ae", œ: "oe", ł: "l", đ: "d", ı: "i" };

/** The words of a text. Grün, Gruen and grun all give the same. */
function wordsOf(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’′`]/gu, "")
    .replace(/[ßøæœłđı]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/([aou])e/g, "$1")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

const compactForm = (form) =>
  form
    .normalize("NFKD")
    .replace(/[′’]/g, "'")
    .replace(/[\s,-]/g, "")
    .toUpperCase();

/** A test of whether a row has the query as its form, or has all the query's words in its title, id or file. */
export function matcher(query) {
  const [words, form] = [wordsOf(query), compactForm(query)];
  // Letters with spaces between are a form. Taken as words, they would be in nearly every title.
  const spelledOut = words.length > 1 && words.every((word) => word.length === 1);
  return (row) => {
    if (compactForm(row.form).includes(form)) return true;
    const own = wordsOf([row.title, row.id, row.file].join(" "));
    if (spelledOut) return ` ${own.join(" ")} `.includes(` ${words.join(" ")} `);
    return words.length ? words.every((word) => own.join("").includes(word)) : row.title.includes(query.trim());
  };
}
