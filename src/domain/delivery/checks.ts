// What CI's checks come to, and which of their failures an edit could mend.
import { oneLine } from '../text/text.js';
import type { OpenChange } from './change.js';

export interface Check {
  name: string;
  /** In the forge's own word. */
  result: string;
  details: (string | null | undefined)[];
}

const PASSED = /^(success|succ|pass(ed)?|ok)$/i;
const FAILED = /^(fail(ed|ure)?|error|timed_out|timeout)$/i;
const IGNORED = /^(neutral|skip(ped)?|warning)$/i;
const NOT_RUN: [result: RegExp, why: string][] = [
  [/^startup_failure$/i, 'failed to start'],
  [/^action_required$/i, 'awaits approval'],
  [/^(cancel(l?ed)?|aborted|stale)$/i, 'was cancelled'],
];
/** What some services say in a note on a failure, as when the account's minutes are used up. */
const NEVER_RAN =
  /\bjob was not (started|acquired)\b|^((build|pipeline|step) was|has been) (killed|cancell?ed|declined|aborted)\b/i;
const RULES: [name: RegExp, about: string][] = [
  [/\b(dco|sign(ed)? ?off)\b/, 'sign-off, which `signOff: true` in the config adds'],
  [/\b(cla|easycla)\b/, 'a licence agreement'],
  [
    /\b(semantic|conventional) (pr|mr|(pull|merge) request)s?$|\b(pr|mr|request) title\b|\btitle (check|lint)|^((check|lint|validate) )?title$/,
    'the title',
  ],
  [/\b(commit ?lint|commit (message|msg)s?|conventional commits?)\b/, 'the commit message'],
  [
    /\b(require[sd]?|check|enforce|verify|validate|ensure|has|pr|mr) labels?\b|\blabels? (check(er)?|required|enforcer?)\b|^(labels?|wip|hold|do not merge|block merge|merge blocker)$/,
    'labels',
  ],
];

export const hasFailed = ({ result }: Check) => FAILED.test(result);

/** `check-PR_title` and `checkPrTitle` are the same words. */
export function wordsOf(name: string): string {
  const spaced = name.slice(0, 300).replace(/([a-z])([A-Z])/g, '$1 $2');
  return spaced
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
}

/** Why no edit can mend a check, if that is so. `isRedOnTarget` is by name. */
export function obstacleIn(check: Check, isRedOnTarget: (name: string) => boolean): string | null {
  const name = `"${oneLine(check.name, 100)}"`;
  const [, why] = NOT_RUN.find(([result]) => result.test(check.result)) ?? [];
  if (why) return `${name} ${why}`;
  if (!hasFailed(check)) return null;
  if (check.details.some((text) => NEVER_RAN.test(text?.slice(0, 300) ?? ''))) return `${name} did not run`;
  // A name may be its workflow's and then its job's.
  const names = [check.name, check.name.split('/').at(-1) ?? ''].map(wordsOf);
  const [, about] = RULES.find(([rule]) => names.some((words) => rule.test(words))) ?? [];
  if (about) return `${name} is a rule about ${about}`;
  return isRedOnTarget(check.name) ? `${name} is red on the target too` : null;
}

/** For checks of which none has failed. A result that is not known here is pending, so that it never passes for green. */
export function progressOf(all: Check[]): OpenChange['checks'] {
  const counted = all.filter(({ result }) => !IGNORED.test(result));
  if (counted.length === 0) return all.length > 0 ? 'skipped' : 'none';
  return counted.every(({ result }) => PASSED.test(result)) ? 'green' : 'pending';
}
