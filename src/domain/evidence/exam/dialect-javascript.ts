import { fileName } from './change.js';
import { type Declared, type Dialect, returnsAtOnce } from './dialect.js';
import { selectedBy } from './shell.js';
import { closing, count, literals, type Scanned, slice } from './source.js';

const CALL =
  /(?<![\w$.])(?:(?:t|Deno)\.(?=test\b))?([xf]?(?:it|test|describe)|x?(?:specify|suite|context))((?:\s*\.\s*\w+)*)\s*(?=[("])/g;
const MODIFIER =
  /^(skip|only|todo|each|for|concurrent|sequential|serial|parallel|fails|failing|fail|fixme|skipIf|runIf|describe|ignore)$/;
const CURRIED = /\b(each|for|skipIf|runIf)$/;
const SKIP_MODIFIER = /^x|\.(skip|todo|fails|failing|fail|fixme|skipIf|runIf|ignore)\b/g;
const SKIP_OPTION = /\b(skip|todo|fails|ignore)\s*(:(?!\s*false\b)|[,}])/g;
const SKIP_CALL =
  /(?<![\w.])((t|ctx|context|this)\.(skip|todo)\s*\(|test\.(skip|fixme)\s*\((?!\s*"))|(?<![\w.])(skip|pending)\(\s*(" *")?\)/g;
const FUNCTION =
  /\bfunction\s*\*?\s*([\w$]+)|\b(?:const|let|var)\s+([\w$]+)[^=\n;]*=\s*(?:async\s*)?(?=function\b|\(|[\w$]+\s*=>)/g;
const TEST_NAME = /[._-](test|spec|cy|e2e)\.[^.]+$|^(test|tests|spec)\.|^test-/;

interface Call extends Declared {
  start: number;
  end: number;
  isSuite: boolean;
  skips: number;
  focuses: number;
}

function readCall(source: Scanned, match: RegExpExecArray): Call[] {
  const { code } = source;
  const callee = `${match[1]}${match[2]}`.replace(/\s/g, '');
  if (!callee.split('.').every((part, index) => index === 0 || MODIFIER.test(part))) return [];
  const first = match.index + match[0].length;
  const afterTable = () => (code[first] === '"' ? code.indexOf('"', first + 1) + 1 : closing(code, first));
  const open = CURRIED.test(callee) ? code.indexOf('(', afterTable()) : first;
  if (code[open] !== '(') return [];
  const end = closing(code, open);
  const title = /^\(\s*(" *"|[^,]*),/.exec(code.slice(open, end));
  if (!title || /\bfunction\s*$/.test(code.slice(Math.max(0, match.index - 12), match.index))) return [];
  // `fit` is also a fair name for a function of the project's own.
  if (callee === 'fit' && !title[1]?.startsWith('"')) return [];
  const [table, rest] = [slice(source, first, open), slice(source, open + title[0].length, end)];
  const heading = slice(source, open + 1, open + title[0].length - 1);
  const options = /^\s*\{[^}]*\}/.exec(rest.code)?.[0] ?? '';
  const isSuite = /describe|suite|context/.test(callee);
  const block = /(?:=>|\))\s*(\{[\s\S]*)/.exec(rest.code)?.[1] ?? '';
  const skips = count(callee, SKIP_MODIFIER) + count(options, SKIP_OPTION) + returnsAtOnce(block);
  return [
    {
      name: literals(heading)[0] ?? heading.text.trim(),
      body: { text: table.text + rest.text, code: table.code + rest.code },
      start: match.index,
      end,
      isSuite,
      skips,
      focuses: Number(/^f|\.only\b/.test(callee) || /\bonly\s*:\s*true/.test(options)),
    },
  ];
}

/** A definition runs to the first semicolon or line end that is outside brackets and not plainly continued. */
function definitionEnd(code: string, start: number): number {
  let at = start;
  while (at < code.length && code[at] !== ';') {
    if (code[at] === '\n' && !/(=>|[=,])\s*$/.test(code.slice(at - 8, at)) && !/^\s*[.{]/.test(code.slice(at, at + 40)))
      break;
    at = '([{'.includes(code.charAt(at)) ? closing(code, at) : at + 1;
  }
  return at;
}

export const javascript: Dialect = {
  syntax: 'js',
  files: /\.[cm]?[jt]sx?$/,
  assertion:
    /\b(assert|expect)\w*(\s*\.\s*\w+)*\s*[(<]|\.should\b|\bthrow\b|\bt\.(?!test|skip|todo|log|diagnostic|mock|after|before|end|pass|plan)\w+\(|(?<![\w.])((not)?([dD]eep)?([sS]trict)?[eE]qual|ok|throws|rejects|doesNot\w+|match|fail)\(|\b(get|find)(All)?By\w+\(/g,

  parse(source) {
    const calls = [...source.code.matchAll(CALL)].flatMap((match) => readCall(source, match));
    const skipCalls = [...source.code.matchAll(SKIP_CALL)]
      .filter(({ index }) => !calls.some(({ start }) => start === index))
      .map(({ index }) => calls.findLast(({ start, end }) => start < index && index < end));
    const tests = calls
      .filter(({ isSuite }) => !isSuite)
      .map((test) => {
        const around = calls.filter(({ start, end }) => start < test.start && test.end <= end);
        const marks = [...around, test].reduce((sum, { skips }) => sum + skips, 0);
        const called = skipCalls.filter((owner) => !owner || owner === test || around.includes(owner)).length;
        return {
          name: test.name,
          body: test.body,
          suite: around.map(({ name }) => name).join(' '),
          skips: marks + called,
        };
      });
    const functions = [...source.code.matchAll(FUNCTION)].map((match) => {
      const start = match.index + match[0].length;
      return { name: match[1] ?? match[2] ?? '', body: slice(source, start, definitionEnd(source.code, start)) };
    });
    return { tests, functions, focuses: calls.reduce((sum, { focuses }) => sum + focuses, 0) };
  },

  isRun(path, { commands }) {
    const selected = selectedBy(commands, /^(node|tsx|ts-node|mocha|tape?|ava|jest|vitest|bun)$/, path);
    if (selected === 'named') return true;
    if (selected === 'elsewhere' || /(^|\/)(node_modules|_*fixtures_*|\.[^/]+)\//.test(path)) return false;
    if (/\b(jest|vitest)\b/.test(commands)) return /[./](test|spec)\.[^.]+$|\/__tests__\//.test(`/${path}`);
    if (selected === 'open' && /\bnode\b.*--test(?!\S)/.test(commands)) {
      return /\/test\/|[._/-]test\.[^.]+$|\/test-[^/]*$/.test(`/${path}`);
    }
    return TEST_NAME.test(fileName(path)) || /(^|\/)(tests?|specs?|__tests__|e2e)\//.test(path);
  },
};
