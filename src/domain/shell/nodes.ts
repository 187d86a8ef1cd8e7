import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** Text that nests deeper than the parser's stack, such as a log pasted into a rule, reads as no commands. */
export function parseScript(text: string): ReturnType<typeof parse> {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof RangeError) return parse('');
    throw error;
  }
}

/** A script between backticks has positions of its own, so it is left out. */
export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => {
    if (child.type !== 'Script' || child.source === undefined) children.push(child);
  });
  return children;
}

/** A node and all below it. */
export function nodesOf(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const child of childrenOf(node)) nodes.push(child);
  }
  return nodes;
}
