import { type Dialect, returnsAtOnce } from './dialect.js';
import { closing, count, type Scanned, slice } from './source.js';

const TEST_ANNOTATION = /@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b/;
const SKIP_ANNOTATION = /@([\w.]+\.)?(Disabled\w*|Enabled\w+|Ignore)\b|\benabled\s*=\s*false/g;
const SUREFIRE_NAME = /\/(Test[^/]*|[^/]*(Tests?|TestCase))\.java$/;

/** Classes and methods, each with the annotations and modifiers before it. */
function readMembers(source: Scanned) {
  const { code } = source;
  const members = [];
  const next = /@[\w.]+\s*\(|(?<!\.)\b(?:class|record|enum|interface)\s+(\w+)[^{;]*\{|([\p{L}\w$]+)\s*\(|[;{}]/gu;
  let start = 0;
  for (let match = next.exec(code); match; match = next.exec(code)) {
    const [token, className, methodName] = match;
    if (token.endsWith('(')) next.lastIndex = closing(code, next.lastIndex - 1);
    const tail = methodName ? /^\s*(throws[\w\s,.]+)?\{/.exec(code.slice(next.lastIndex)) : null;
    if (className || tail) {
      const open = next.lastIndex + (tail?.[0].length ?? 0) - 1;
      const end = closing(code, open);
      members.push({
        isClass: !tail,
        name: className ?? methodName ?? '',
        head: slice(source, start, match.index),
        open,
        end,
      });
      if (tail) next.lastIndex = end;
    }
    if (tail || !token.endsWith('(')) start = next.lastIndex;
  }
  return members;
}

export const java: Dialect = {
  syntax: 'java',
  files: /\.java$/,
  assertion:
    /\b(assert\w*|verify\w*|fail|expect\w*|andExpect\w*)\s*\(|\bassert\s|\bexpected\w*\s*=\s*[\w.]+\.class|\bthrow new Assertion/g,

  parse(source) {
    const members = readMembers(source);
    const methods = members
      .filter(({ isClass }) => !isClass)
      .map(({ name, head, open, end }) => {
        const classes = members.filter((outer) => outer.isClass && outer.open < open && end <= outer.end);
        const block = slice(source, open, end);
        const marks = count(
          [head, ...classes.map((outer) => outer.head)].map(({ code }) => code).join('\n'),
          SKIP_ANNOTATION,
        );
        return {
          name,
          body: { text: head.text + block.text, code: head.code + block.code },
          suite: classes.map((outer) => outer.name).join(' '),
          skips: marks + count(block.code, /\bassume(True|False|That)\(/g) + returnsAtOnce(block.code),
          // JUnit 5 passes over a private or static test without failing.
          isTest: TEST_ANNOTATION.test(head.code)
            ? !/\b(private|static)\b/.test(head.code)
            : /^test/.test(name) && /extends TestCase\b/.test(source.code),
        };
      });
    return { tests: methods.filter(({ isTest }) => isTest), functions: methods.filter(({ isTest }) => !isTest) };
  },

  isRun(path, { commands }) {
    if (!/(^|\/)(tests?|src\/\w+Test)\//.test(path) || /\/resources\//.test(path)) return false;
    return (
      !/\bmvnw?\b/.test(commands) ||
      SUREFIRE_NAME.test(path) ||
      (/\bverify\b/.test(commands) && path.endsWith('IT.java'))
    );
  },
};
