/** The `limit` most frequent words, as [word, count]. Words are runs of a to z, in any case; ties go by alphabet. */
export function topWords(text, limit) {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  const distinct = words.filter((word, index) => words.indexOf(word) === index);
  const counted = distinct.map((word) => [word, words.filter((other) => other === word).length]);
  return counted.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, limit);
}
