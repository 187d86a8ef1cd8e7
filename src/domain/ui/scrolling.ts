// Whether an issue asks for sideways scrolling.

const SIDEWAYS =
  /\b(?:horizontal(?:ly)?|side-?ways)[ -]scroll|\bscroll\w* (?:\w+ ){0,3}?(?:horizontally|side-?ways|left and right)|(?:横向|水平|左右)(?:滚动|滑动)/i;
const AGAINST =
  /\b(?:no|not|never|nor|neither|nothing|none|nobody|without|avoid\w*|prevent\w*|remov\w+|stop\w*|fix\w*|eliminat\w+|rid|disabl\w+|instead|cannot|gone|disappears?|bugs?|broken)\b|n['’]t\b|[不无别没]|避免|去掉|禁止|修复|消除/i;
const WISH =
  /\b(?:should|must|may|can|shall|allow\w*|let|make|add|want\w*|needs? to|fine|ok(?:ay)?|intended|expected|acceptable)\b|可以|应|允许|支持|需要/i;

const sentencesOf = (text: string) => text.split(/[.!?;](?:\s|$)|[。！？；]|\n\s*(?:\n|[-*+#]|\d+\.)/);

/** `demands` say what must hold, as criteria do. `prose` may as well describe a fault, so it counts only as a wish. */
export function asksForScrolling(demands: string[], prose: string): boolean {
  const wishes = sentencesOf(prose).filter((sentence) => WISH.test(sentence));
  return [...demands.flatMap(sentencesOf), ...wishes]
    .map((sentence) => sentence.replace(/\s+/g, ' '))
    .some((sentence) => SIDEWAYS.test(sentence) && !AGAINST.test(sentence));
}
