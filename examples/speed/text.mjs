/** The same made-up text for the same seed, in which a few words are common and many are rare. */
export function sampleText(seed, length) {
  let state = seed;
  const word = () => {
    state = (state * 48271) % 2147483647;
    const rank = Math.floor((state / 2147483647) ** 3 * 1000);
    return String(rank).replace(/\d/g, (digit) => 'etaoinshrd'[digit]);
  };
  return Array.from({ length }, word).join(' ');
}
