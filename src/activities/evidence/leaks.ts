// Keeps secrets out of branches and pushes.
import { holdsTexts } from '../../adapters/git/contents.js';
import { leaksBetween } from '../../adapters/git/leaks.js';
import { asBytes, scanner } from '../../adapters/scanner/index.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import type { RunRequest } from '../../domain/run/request.js';
import { describeLeak, isAllowedLeak, type Leak } from '../../domain/secrets/leaks.js';
import { digest } from '../../system/digest.js';
import { readRecord, remembered } from '../../system/files.js';
import type { RunContext } from '../run/context.js';

/** What `commit` holds and `base` does not. Several steps ask, and the answer holds until the run learns a new secret. */
export async function leaksIn(context: RunContext, base: string, commit: string): Promise<Leak[]> {
  const { repository, request, folder, secrets, redact } = context;
  if (commit === base) return [];
  const record = folder.evidence(`leaks-${digest(JSON.stringify([base, commit, secrets.toSorted()]), 32)}`);
  return remembered(record, async () => {
    const search = { scanOf: scanner(secrets), isAllowed: isAllowedLeak(request.settings) };
    const leaks = await leaksBetween(repository, base, commit, search);
    return leaks.map((leak) => ({ ...leak, path: redact(leak.path) }));
  });
}

function isPersons({ request, folder }: RunContext<RunRequest & Partial<IssueRequest>>, commit: string): boolean {
  const { prepared } = readRecord<{ prepared?: { pinned?: string | null } }>(folder.workspace) ?? {};
  return commit === prepared?.pinned || commit === request.resume?.carry?.delivery.pinned;
}

/**
 * `commit`, or in place of one that holds a secret, its nearest ancestors that hold none. New work is committed on
 * these, so a commit with no secret has none in its history either. A person's commit stays as it is.
 */
export async function withoutLeaks(context: RunContext, base: string, commit: string): Promise<string[]> {
  const { repository } = context;
  const isSound = isPersons(context, commit) || (await leaksIn(context, base, commit)).length === 0;
  if (isSound || (await repository.isAncestor(commit, base))) return [commit];
  const sound: string[] = [];
  for (const parent of (await repository.run(['rev-parse', `${commit}^@`])).split('\n').filter(Boolean))
    sound.push(...(await withoutLeaks(context, base, parent)));
  return [...new Set(sound)];
}

/** The first secret in the files or the message of any commit that `commit` has beyond `base` and the `published` ones. */
export async function leakInHistory(context: RunContext, base: string, commit: string, published: string[] = []) {
  const { repository, secrets } = context;
  const listed = await repository.run(['rev-list', commit, '--not', base, ...published]);
  for (const each of listed.split('\n').filter(Boolean)) {
    const [leak] = await leaksIn(context, base, each);
    if (leak) return `in commit ${each.slice(0, 8)}, ${describeLeak(leak)}`;
    const message = (await repository.run(['cat-file', 'commit', each])).replace(/^.*?\n\n/s, '');
    for (const { parts } of await scanner(secrets)('')(asBytes(message)))
      if (!(await holdsTexts(repository, base, parts)))
        return `the message of commit ${each.slice(0, 8)} holds a secret`;
  }
  return null;
}
