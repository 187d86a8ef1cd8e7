// Whether an issue asks for sideways scrolling. Only plain words count, and an agent can ask the owner about any others.

const SIDEWAYS = '(?:horizontally|side-?ways)';
const PERMITS = new RegExp(
  [
    `\\b(?:may|should|must|(?:allowed|meant|expected|supposed) to) scroll ${SIDEWAYS}`,
    '\\b(?:horizontal|side-?ways) scroll(?:ing)? is (?:fine|ok|okay|allowed|expected|intended|wanted|required)\\b',
    '\\ballow (?:horizontal|side-?ways) scroll',
    '(?:可以|允许|应该?)(?:横向|水平|左右)滚动',
  ].join('|'),
  'i',
);
/** Outside a criterion, these words may as well describe a fault. */
const STATES = new RegExp(`\\bscrolls ${SIDEWAYS}`, 'i');
/** A box that scrolls is not a page that does. */
const AGAINST =
  /\b(?:no|not|never|nor|neither|nothing|none|only|without|instead|rather|inside|within|in (?:its|their|an?) (?:own|box|card|container))\b|n['’]t\b|[不无别没内]/i;

const clausesOf = (text: string) =>
  text
    .split(/[.!?;](?:\s|$)|[。！？；]|\n\s*(?:\n|[-*+#]|\d+\.)|\s(?:and|but)\s(?!scroll)/)
    .map((clause) => clause.replace(/\s+/g, ' '))
    .filter((clause) => !AGAINST.test(clause));

export function asksForScrolling(criteria: string[], prose: string[]): boolean {
  const says = (texts: string[], words: RegExp) => texts.flatMap(clausesOf).some((clause) => words.test(clause));
  return says(criteria, STATES) || says([...criteria, ...prose], PERMITS);
}
