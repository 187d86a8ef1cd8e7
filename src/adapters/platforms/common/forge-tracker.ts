// What holds for the issues of every forge. Each gives only its own calls, as an `IssueHost`.
import { describeOutcome } from '../../../domain/delivery/change-text.js';
import { keyIn, markerOf } from '../../../domain/issue/draft.js';
import { mayHaveFormBoxes } from '../../../domain/issue/forms.js';
import { type HostedIssue, issueFrom } from '../../../domain/issue/hosted.js';
import { canonicalId, type Issue } from '../../../domain/issue/issue.js';
import { closedBy, idOfLink } from '../../../domain/issue/links.js';
import { exclusive } from '../../../system/exclusive.js';
import type { Git } from '../../git/git.js';
import { formBoxesIn } from './issue-forms.js';
import type { Filed, IssueHost } from './issue-host.js';
import { requireAmong } from './labels.js';
import { BESIDE_REPORT, isMarked, type OwnComment, readOwnComment, writeOwnComment } from './own-comment.js';
import { Refusal } from './refusal.js';
import { repliesAmong } from './review-comments.js';
import { stampOf } from './stamps.js';
import { withCache } from './survey-cache.js';
import { hasLabel, type ListedIssue, type Survey, type Tracker } from './tracker.js';
import { trustIn } from './trust.js';

const OWN_BRANCH = /^autoresearch[/-]/;
/** Deleted or moved since it was listed. Any other refusal would hit every issue. */
const GONE = [404, 410];

function ensureComment(host: IssueHost, written: string, parts: Partial<OwnComment>): Promise<void> {
  const id = canonicalId(written);
  // An attempt that was given up on may still be under way, and two that overlap would both find no comment.
  return exclusive(`${host.webUrl}/${host.path}#${id}`, async () => {
    const { ownComment, sealsFor } = trustIn(host);
    const own = await ownComment(id);
    const before = readOwnComment(own?.body);
    const body = writeOwnComment({ ...before, ...parts, seals: await sealsFor(id, before.seals) });
    if (own?.body !== body) await host.comment(id, body, own?.id);
  });
}

function creating(host: IssueHost): Required<Pick<Tracker, 'created' | 'create'>> {
  const known = new Map<string, string>();
  let login: string | null = null;
  // Anyone can type a marker, so only the token's own issues count. Once all are known, the newest page will do.
  const created = async () => {
    const creator = login ?? (await host.login());
    const newestFirst = await host.filedBy(creator, login ? 'first' : 'all');
    login = creator;
    for (const { id, body, author } of newestFirst.toReversed()) {
      const key = keyIn(body);
      if (key && author === creator && !known.has(key)) known.set(key, id);
    }
    return new Map(known);
  };
  return {
    created,
    async create({ key, body, ...rest }) {
      const id = (await created()).get(key) ?? (await host.create({ ...rest, body: `${body}\n\n${markerOf(key)}` }));
      known.set(key, id);
      return id;
    },
  };
}

export function forgeTracker(host: IssueHost, git: Git): Tracker {
  const home = { server: host.webUrl.replace(/^\w+:\/\//, ''), path: host.path };
  const get = (written: string) => host.get(canonicalId(written));
  const isOpen = async (id: string) => (await get(id)).state === 'open';
  let forms: Promise<string[]> | undefined;

  const issueOf = async (filed: Filed, dependencies: string[], comments: HostedIssue['comments']): Promise<Issue> => {
    const { author, updated, mayBeBlocked, busy, abandoned, reopened, ...hosted } = filed;
    if (mayHaveFormBoxes(filed.body)) forms ??= formBoxesIn(git);
    const all = { ...hosted, dependencies, comments, formBoxes: await forms };
    return {
      ...issueFrom(all, (link) => idOfLink(home, link)),
      ...(abandoned && { abandoned }),
      ...(reopened && { reopened }),
    };
  };

  const withComments = async (filed: Filed): Promise<Issue> => {
    const [all, dependencies] = await Promise.all([host.commentsOn(filed.id), host.blockersOf(filed.id)]);
    const { isWriter } = trustIn(host);
    const comments = [];
    for (const { author, body } of all)
      if (author && !isMarked(body) && (await isWriter(author))) comments.push({ author, body });
    return issueOf(filed, dependencies, comments);
  };

  const survey = async (label: string | null): Promise<Survey> => {
    const [found, changes] = await Promise.all([host.open(label), host.openChanges()]);
    const others = changes.filter(({ branch }) => !OWN_BRANCH.test(branch ?? ''));
    const fixes = new Map(others.flatMap(({ url, text }) => closedBy(home, text).map((id) => [id, `${url} fixes it`])));
    // An issue that is filed between two pages makes another come twice.
    const distinct = [...new Map(found.map((filed) => [filed.id, filed])).values()];
    const wanted = distinct.filter(({ labels }) => hasLabel(labels, label)).sort((a, b) => Number(a.id) - Number(b.id));
    const cached = withCache(host, wanted, label);
    const { isWriter, isVouched } = trustIn(cached);
    const listedOf = async (filed: Filed): Promise<ListedIssue> => {
      const trusted = await (label === null ? isWriter(filed.author) : isVouched(filed, label));
      const isByWriter = !trusted && (await isWriter(filed.author));
      const isRead = trusted || isByWriter;
      const dependencies = isRead && filed.mayBeBlocked ? await cached.blockersOf(filed.id) : [];
      const busy = filed.busy ?? fixes.get(filed.id);
      // Anyone can file an issue, so a stranger's text is not even parsed.
      const issue = await issueOf({ ...filed, body: isRead ? filed.body : '' }, dependencies, []);
      return { issue, trusted, stamp: stampOf(filed), ...(isByWriter && { isByWriter }), ...(busy && { busy }) };
    };
    const { issues, unreadable }: Survey = { issues: [], unreadable: [] };
    for (const filed of wanted) {
      try {
        issues.push(await listedOf(filed));
      } catch (error) {
        if (!(error instanceof Refusal && GONE.includes(error.status))) throw error;
        unreadable.push(...error.problems.map((problem) => ({ id: filed.id, problem })));
      }
    }
    return { issues, unreadable };
  };

  return {
    ...creating(host),
    survey,
    isOpen,
    image: (address) => host.image(address),
    read: async (id) => withComments(await get(id)),

    async requireLabel(label) {
      const { names, create } = await host.labels();
      requireAmong(label, names, host.path, create);
    },

    async wordOn(written, label) {
      const id = canonicalId(written);
      const { isWriter, labellingOf } = trustIn(host);
      const [comments, labelling] = await Promise.all([host.commentsOn(id), labellingOf(id, label)]);
      return { replies: await repliesAmong([{ comments }], isWriter), labelling };
    },

    async readOffered(id, label) {
      // In this order, an edit between the two is seen by the second.
      const filed = await get(id);
      return (await trustIn(host).isOffered(filed, label)) ? withComments(filed) : null;
    },

    async reread(known) {
      const now = await get(known.id);
      const { title, body } = await trustIn(host).textOf(now, known);
      // A run that has read the issue under an earlier release has no description to fall back on.
      if (body === null) return { issue: known, hasIgnoredEdit: false };
      const hasIgnoredEdit = title !== now.title || body !== now.body;
      return { issue: await withComments({ ...now, title, body }), hasIgnoredEdit };
    },

    stateOf(id) {
      const [, path = host.path, number = ''] = /^(?:(.+)#)?(.*)$/.exec(id) ?? [];
      return host.stateOf(path, number);
    },

    show: (id, status) => ensureComment(host, id, { status }),
    report: (summary) =>
      ensureComment(host, summary.issue, {
        status: '',
        report: describeOutcome(summary, host.longestText - BESIDE_REPORT),
      }),

    async close(id) {
      if (await isOpen(id)) await host.close(canonicalId(id));
    },
  };
}
