import { fileName, folderOf } from './change.js';
import { type Dialect, returnsAtOnce } from './dialect.js';
import { closing, count, type Scanned, slice } from './source.js';

const TEST_ATTRIBUTE = /#\[\s*((\w+::)*test|rstest|test_case|wasm_bindgen_test|quickcheck)\b/;
const SKIP_ATTRIBUTE = /#!?\[\s*(ignore\b|cfg_attr\(.*\bignore\b|cfg\((?!\s*test\s*\)))/g;
/** Files that Cargo finds without a `mod` line. */
const CRATE_ROOT = /(^|\/)(src\/(lib|main)|(tests|src\/bin)\/[^/]+(\/main)?)\.rs$/;

function readItems(source: Scanned) {
  const { code } = source;
  const items = [];
  const next = /#\[|\b(fn|mod)\s+([\p{L}\w]+)|[;{}]/gu;
  let start: number | null = null;
  for (let match = next.exec(code); match; match = next.exec(code)) {
    if (match[0] === '#[') {
      start ??= match.index;
      next.lastIndex = closing(code, match.index + 1);
      continue;
    }
    const [, kind, name = ''] = match;
    const from = kind === 'fn' ? closing(code, code.indexOf('(', match.index)) : match.index;
    const open = kind ? from + code.slice(from).search(/[{;]/) : -1;
    if (code[open] === '{') {
      const attributes = slice(source, start ?? match.index, match.index);
      items.push({ kind, name, attributes, open, end: closing(code, open) });
    }
    start = null;
  }
  return items;
}

/** The name by which a `mod` line brings in this file. */
export function moduleName(path: string): string {
  return fileName(path) === 'mod.rs' ? fileName(folderOf(path)) : fileName(path).replace(/\.rs$/, '');
}

export const rust: Dialect = {
  syntax: 'rust',
  files: /\.rs$/,
  assertion: /\b(\w*assert\w*|panic|unreachable)!|\b(unwrap_err|expect_err|assert\w*)\(|\bshould_panic\b/g,

  parse(source) {
    const items = readItems(source);
    const fileMarks = count(source.code, /#!\[\s*cfg\((?!\s*test\s*\))/g);
    const functions = items
      .filter(({ kind }) => kind === 'fn')
      .map(({ name, attributes, open, end }) => {
        const modules = items.filter((outer) => outer.kind === 'mod' && outer.open < open && end <= outer.end);
        const block = slice(source, open, end);
        const marks = count(
          [attributes, ...modules.map((outer) => outer.attributes)].map(({ code }) => code).join('\n'),
          SKIP_ATTRIBUTE,
        );
        return {
          name,
          body: { text: attributes.text + block.text, code: attributes.code + block.code },
          suite: modules.map((outer) => outer.name).join(' '),
          skips: marks + fileMarks + returnsAtOnce(block.code),
          isTest: TEST_ATTRIBUTE.test(attributes.code),
        };
      });
    return { tests: functions.filter(({ isTest }) => isTest), functions: functions.filter(({ isTest }) => !isTest) };
  },

  isRun(path, { isNew, neighbours }) {
    if (!isNew || (CRATE_ROOT.test(path) && !/src\/(.*\/)?tests\//.test(path))) return true;
    return new RegExp(`\\bmod\\s+${moduleName(path).replace(/\W/g, '.')}\\s*;|#\\[path\\b`).test(neighbours);
  },
};
