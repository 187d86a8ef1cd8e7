import type { Dialect } from './dialect.js';
import { selectedBy } from './shell.js';
import { blank, closing, count, type Scanned, slice } from './source.js';

const SKIP_MARK = /\bmark\.(skip|skipif|xfail)\b|@(\w+\.)*(skip\w*|xfail|expectedFailure)\b/g;
const SKIP_CALL = /\b(pytest\.(skip|xfail|importorskip)|skipTest)\(|\braise\s+(\w+\.)?SkipTest\b|__test__\s*=\s*False/g;
const RETURNS_AT_ONCE = /^[^:]*:\s*(" *"\s*)?return[ \t]*(None)?\n/;
/** A skipped new row of a table leaves the old rows running. */
const ROW_MARK = /\bmarks\s*=\s*\[?\s*[\w.]+/g;

interface Block {
  isClass: boolean;
  name: string;
  start: number;
  end: number;
  decorators: Scanned;
  /** From the parameters on. */
  rest: Scanned;
}

/** With line breaks inside brackets removed, indentation alone tells where a block ends. */
function joinBrackets(code: string): string {
  let depth = 0;
  return code.replace(/[()[\]{}]|\\?\n/g, (token) => {
    if (token.endsWith('\n')) return depth > 0 || token.length > 1 ? ' '.repeat(token.length) : token;
    depth += '([{'.includes(token) ? 1 : -1;
    return token;
  });
}

function readBlocks(source: Scanned): Block[] {
  const code = joinBrackets(source.code);
  const headings = code.matchAll(/^((?:[ \t]*@.*\n(?:[ \t]*\n)*)*)([ \t]*)(?:async +)?(def|class) +([\p{L}\w]+)/gmu);
  return [...headings].map(({ 0: heading, 1: decorators = '', 2: indent = '', 3: kind, 4: name = '', index }) => {
    const from = index + heading.length;
    const length = code.slice(from).search(new RegExp(`\\n[ \\t]{0,${indent.length}}\\S`));
    const end = length < 0 ? code.length : from + length;
    const parts = { decorators: slice(source, index, index + decorators.length), rest: slice(source, from, end) };
    return { isClass: kind === 'class', name, start: index, end, ...parts };
  });
}

const contains = (outer: Block, inner: Block) => outer.start < inner.start && inner.end <= outer.end;
const marks = (code: string) => count(code.replace(ROW_MARK, ''), SKIP_MARK) + count(code, SKIP_CALL);

/** A mixin's tests run in the classes that inherit from it. */
function isCollected({ name, rest }: Block, code: string): boolean {
  return (
    name.startsWith('Test') ||
    /^\([^)]*(Test|Case|Base)/.test(rest.code) ||
    new RegExp(`class .*\\(.*\\b${name}\\b`).test(code)
  );
}

export const python: Dialect = {
  syntax: 'python',
  files: /\.py$/,
  assertion:
    /(?<![\w.])assert\b|\b_?(assert|expect)\w*\(|\b(raises|warns|deprecated_call|fail)\(|\braise\s+AssertionError/g,

  parse(source) {
    const blocks = readBlocks(source);
    const isTest = (block: Block) =>
      !block.isClass &&
      block.name.startsWith('test') &&
      !/\bfixture\b/.test(block.decorators.code) &&
      blocks.every((outer) => !contains(outer, block) || (outer.isClass && isCollected(outer, source.code)));
    /** The marks of a class or the module: those outside its blocks, and those in its set-up. */
    const sharedMarks = (start: number, end: number) => {
      let code = source.code.slice(start, end);
      for (const inner of blocks.filter((block) => block.start >= start && block.end <= end)) {
        if (/^set_?up/i.test(inner.name) || /autouse/.test(inner.decorators.code)) continue;
        const [from, to] = [inner.start - start, inner.end - start];
        code = code.slice(0, from) + blank(code.slice(from, to)) + code.slice(to);
      }
      // A mark kept in a variable does nothing until it is used.
      return marks(code.replace(/^[ \t]*(?!pytestmark|__test__)\w+ *= *pytest\.mark.*/gm, ''));
    };
    const aliases = [...source.code.matchAll(/^(\w+) *= *pytest\.mark\.(?:skip|xfail)/gm)].map(
      (match) => `@${match[1]}`,
    );
    const aliased = ({ decorators }: Block) =>
      decorators.code.split(/[\s(]+/).filter((word) => aliases.includes(word)).length;
    const moduleMarks = sharedMarks(0, source.code.length);
    const classMarks = new Map(
      blocks
        .filter(({ isClass }) => isClass)
        .map((block) => [
          block,
          marks(block.decorators.code) + aliased(block) + sharedMarks(block.end - block.rest.code.length, block.end),
        ]),
    );
    const declared = ({ name, decorators, rest }: Block) => ({
      name,
      body: { text: decorators.text + rest.text, code: decorators.code + rest.code },
    });
    const tests = blocks.filter(isTest).map((block) => {
      const classes = [...classMarks].filter(([outer]) => contains(outer, block));
      const returns = RETURNS_AT_ONCE.test(block.rest.code.slice(closing(block.rest.code, 0)).replace(/" *"/g, '""'));
      const own = marks(block.decorators.code + block.rest.code) + aliased(block) + Number(returns);
      const skips = classes.reduce((sum, [, number]) => sum + number, own + moduleMarks);
      return { ...declared(block), suite: classes.map(([{ name }]) => name).join(' '), skips };
    });
    // Of two definitions with one name, Python keeps the later.
    const kept = new Map(tests.map((test) => [`${test.suite} ${test.name}`, test]));
    return {
      tests: [...kept.values()],
      functions: blocks.filter((block) => !block.isClass && !isTest(block)).map(declared),
    };
  },

  isRun(path, { commands }) {
    const selected = selectedBy(commands, /^(pytest|unittest)$/, path);
    if (selected === 'named') return true;
    if (selected === 'elsewhere' || /(^|\/)(\.[^/]+|build|dist|venv|node_modules)\//.test(path)) return false;
    return (
      /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path) || (!/pytest/.test(commands) && /(^|\/)test[^/]*\.py$/.test(path))
    );
  },
};
