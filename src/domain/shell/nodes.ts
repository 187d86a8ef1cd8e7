import { forEachChild, type SyntaxNode } from 'unbash';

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
