import { forEachChild, type SyntaxNode } from 'unbash';

/** A node and all below it. A script between backticks has positions of its own, so it is left out. */
export function nodesOf(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  for (const node of nodes) {
    forEachChild(node, (child) => {
      if (child.type !== 'Script' || child.source === undefined) nodes.push(child);
    });
  }
  return nodes;
}
