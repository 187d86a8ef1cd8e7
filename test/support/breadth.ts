/** `npm run test:wide` runs every case. The other commands leave out some of the costliest, always the same. */
export const isWide = process.env.AUTORESEARCH_TEST_WIDE === '1';

export const allOr = (all, part) => (isWide ? all : part);
