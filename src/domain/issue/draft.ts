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

/** Heads the part of a PRD that holds for all of its issues. */
export const SHARED_HEADING = "## The PRD's constraints and non-goals";

/** An issue's body up to that part. */
export const ownPartOf = (body: string) => body.split(SHARED_HEADING)[0] ?? '';
