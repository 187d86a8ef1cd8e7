/** `npm run test:wide` runs every case of the largest tables. The other commands run a fixed part of them. */
export const isWide = process.env.AUTORESEARCH_TEST_WIDE === '1';

export const allOr = (all, part) => (isWide ? all : part);
