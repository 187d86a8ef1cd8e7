import { type Dialect, returnsAtOnce } from './dialect.js';
import { closing, count, slice } from './source.js';

const FUNCTION = /^func\s*(?:\(([^)]*)\)\s*)?([\p{L}\w]+)(?=[([])/gmu;
const TEST_NAME = /^(Test|Fuzz)(?!Main$|\p{Ll})/u;

export const go: Dialect = {
  syntax: 'go',
  files: /\.go$/,
  assertion:
    /(?<!\b(?:fmt|err))\.(Errorf?|Fatalf?)\((?!\))|\.Fail(Now)?\(|\b(assert|require|is|qt)\.\w+\(|\b(s|suite)\.(Require|Assert|Equal|NoError|True|False|Nil|NotNil|Len|Contains)\w*\(|\bExpect\(|\bpanic\(/g,

  parse(source, raw) {
    const { code } = source;
    const functions = [...code.matchAll(FUNCTION)].map(({ 0: heading, 1: receiver = '', 2: name = '', index }) => {
      const open = code.indexOf('{', closing(code, index + heading.length));
      return { name, suite: receiver.replace(/.*[\s*]/, ''), body: slice(source, open, closing(code, open)) };
    });
    const isConstrained = Number(/^\/\/(go:build| \+build) /m.test(raw));
    const tests = functions
      .filter(({ name }) => TEST_NAME.test(name))
      .map((test) => {
        const own = count(test.body.code, /\b(t|f|tb|T\(\))\.Skip(f|Now)?\(/g) + returnsAtOnce(test.body.code);
        return { ...test, skips: own + isConstrained };
      });
    return { tests, functions: functions.filter(({ name }) => !TEST_NAME.test(name)) };
  },

  isRun: (path) => path.endsWith('_test.go') && !/(^|\/)(testdata\/|vendor\/|[_.])/.test(path),
};
