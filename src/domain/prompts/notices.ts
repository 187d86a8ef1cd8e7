// What the next agent is told once, under "Take note".

export function undoneNotice(paths: string[]): string {
  return `Edits to these paths were undone, and will be again: ${paths.join(', ')}`;
}

export function rollbackNotice(tried: string[]): string {
  return `The last change made things worse and was rolled back. Try another way. What was tried: ${tried.join(' ')}`;
}

export function unfinishedNotice(patchFile: string): string {
  return `The last attempt ran out of time. Its unchecked edits are in ${patchFile}: use what is sound.`;
}
