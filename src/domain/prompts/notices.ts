// What the next agent is told once, under "Take note".

export function undoneNotice(paths: string[]): string {
  return `Edits to these paths were undone, and will be again: ${paths.join(', ')}`;
}

export function rollbackNotice(tried: string[]): string {
  return `The last change made things worse and was rolled back. Try another way. What was tried: ${tried.join(' ')}`;
}

export const UNFINISHED_NOTICE =
  'The last call was cut short. Its unchecked edits are staged in your checkout (`git diff --cached`): go on from what is sound, and undo the rest.';

export const UNANSWERED_NOTICE =
  'An agent asked the owner a question, and the owner has said to go on without answering. Choose what is most likely wanted, and list it under `decisions`.';
