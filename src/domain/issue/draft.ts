/** An issue that is still to be created. */
export interface IssueDraft {
  /** Letters, digits, `-` and `/`. Two drafts with one key are one issue. */
  key: string;
  title: string;
  /** Markdown, without the title. */
  body: string;
  labels: string[];
}

const MARKER = /^<!-- autoresearch:issue ([\w/-]+) -->\s*$/m;

export function markerOf(key: string): string {
  return `<!-- autoresearch:issue ${key} -->`;
}

/** The key of the draft that an issue was created from. */
export function keyIn(text: string): string | null {
  return MARKER.exec(text)?.[1] ?? null;
}
