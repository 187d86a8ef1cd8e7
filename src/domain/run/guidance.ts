import { UserError } from '../text/problems.js';

/** Characters in one piece of guidance, and in all that a run has: every prompt holds them. */
export const LONGEST_GUIDANCE = 4000;
const MOST_GUIDANCE = 40_000;

export function hasRoomFor(text: string, guidance: string[]): boolean {
  return [...guidance, text].join('').length <= MOST_GUIDANCE;
}

export function requireFitGuidance(text: string, earlier: string[] = []): void {
  if (!text.trim()) throw new UserError({ cause: 'The guidance is empty.', fix: 'Say what the agents should know.' });
  if (text.length > LONGEST_GUIDANCE) {
    const cause = `The guidance has ${text.length} characters, and the limit is ${LONGEST_GUIDANCE}.`;
    throw new UserError({ cause, fix: 'Shorten it, or write it into the issue.' });
  }
  if (!hasRoomFor(text, earlier)) {
    const cause = `With this, the guidance would come to over ${MOST_GUIDANCE} characters.`;
    throw new UserError({ cause, fix: 'Write what still holds into the issue, and go on with -c --forget.' });
  }
}
