import { clip } from '../../../domain/text/text.js';

type Optional<T> = T | null | undefined;

const LONGEST_REQUEST = 8000;

/** `path:line: text`, with as much of the place as the forge gave. */
export function commentAt(path: Optional<string>, line: Optional<number>, text: Optional<string>): string {
  return [path && line ? `${path}:${line}` : path, text].filter(Boolean).join(': ');
}

/** What an agent is told of a reviewer's request for changes. */
export function requestText(reviewer: Optional<string>, comments: string[]): string {
  return clip(
    [`${reviewer ?? 'A reviewer'} requested changes.`, ...comments].filter(Boolean).join('\n'),
    LONGEST_REQUEST,
  );
}
