// Rust keeps unit tests in the source files that they test.
import { createRequire } from 'node:module';
import type { Node, Parser } from '@vscode/tree-sitter-wasm';
import type { MixedFormat } from '../../domain/evidence/exam/mixed-files.js';

/** An item that only tests are built with, its attributes included. */
interface TestItem {
  /** The inline modules around it. */
  module: string;
  start: number;
  end: number;
  /** The text of each function or declaration in it. */
  leaves: string[];
}

const TEST_ATTRIBUTE = /^#\[(cfg\((test|all\((.*,)?test\b.*)\)\]|(\w+::)*(test|rstest|test_case|bench)\b)/;

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const { default: treeSitter } = await import('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init();
  const grammar = createRequire(import.meta.url).resolve('@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm');
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(grammar));
}

/** The items of a file or a module, each from its first attribute or comment. */
function itemsOf(body: Node): { node: Node; start: number; isTest: boolean }[] {
  let leading: Node[] = [];
  return body.namedChildren.flatMap((node) => {
    if (!node || node.type === 'inner_attribute_item' || node.childForFieldName('inner')) return [];
    leading.push(node);
    if (node.type === 'attribute_item' || node.type.endsWith('comment')) return [];
    const isTest = leading.slice(0, -1).some(({ text }) => TEST_ATTRIBUTE.test(text.replace(/\s/g, '')));
    const start = leading[0]?.startIndex ?? node.startIndex;
    leading = [];
    return { node, start, isTest };
  });
}

function read(parser: Parser, text: string) {
  const tests: TestItem[] = [];
  const moduleEnds = new Map([['', text.length]]);
  const bodyOf = (node: Node) => (node.type === 'mod_item' ? node.childForFieldName('body') : null);
  const leavesOf = ({ node, start }: { node: Node; start: number }): string[] => {
    const body = bodyOf(node);
    if (!body) return [text.slice(start, node.endIndex)];
    return [text.slice(start, body.startIndex), ...itemsOf(body).flatMap(leavesOf)];
  };
  const visit = (container: Node, module: string) => {
    for (const item of itemsOf(container)) {
      const body = bodyOf(item.node);
      if (item.isTest) tests.push({ module, start: item.start, end: item.node.endIndex, leaves: leavesOf(item) });
      else if (body) {
        const inner = `${module}::${item.node.childForFieldName('name')?.text}`;
        moduleEnds.set(inner, body.endIndex - 1);
        visit(body, inner);
      }
    }
  };
  const tree = parser.parse(text);
  if (tree) visit(tree.rootNode, '');
  tree?.delete();
  return { tests, moduleEnds };
}

export async function rustFormat(): Promise<Required<MixedFormat>> {
  loading ??= loadParser();
  const parser = await loading;
  return {
    judging: (text) => read(parser, text).tests.flatMap(({ leaves }) => leaves),
    graft(code, exam) {
      const { tests, moduleEnds } = read(parser, code);
      const additions = read(parser, exam).tests.map(({ module, start, end }) => {
        const at = moduleEnds.get(module) ?? code.length;
        return { start: at, end: at, text: `\n${exam.slice(start, end)}\n` };
      });
      const removals = tests.map(({ start, end }) => ({ start, end, text: '' }));
      const edits = [...removals, ...additions].sort((a, b) => a.start - b.start);
      const pieces = edits.map(({ start, text }, index) => code.slice(edits[index - 1]?.end ?? 0, start) + text);
      return pieces.join('') + code.slice(edits.at(-1)?.end ?? 0);
    },
  };
}
