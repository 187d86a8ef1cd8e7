import * as z from 'zod';
import { type HostedIssue, issueFrom } from '../../../domain/issue/hosted.js';
import type { Issue } from '../../../domain/issue/issue.js';
import { parseIssue } from '../../../domain/issue/parse.js';
import { priorityNamed } from '../../../domain/issue/priority.js';
import { UserError } from '../../../domain/text/problems.js';
import { exclusive } from '../../../system/exclusive.js';
import { requireNoSlip } from '../common/labels.js';
import { nullOn } from '../common/refusal.js';
import { htmlOfMarkdown, markdownOfHtml } from '../common/rich-text.js';
import { expiringStampOf } from '../common/stamps.js';
import {
  askingOnce,
  byLastModifier,
  HAS_OPEN_PARTS,
  hasLabel,
  isOffered,
  type Survey,
  type Tracker,
} from '../common/tracker.js';
import {
  firstMarkIn,
  hasVisibleMark,
  type MarkedText,
  markedOutcome,
  markedStatus,
  outcomeIn,
} from '../common/visible-mark.js';
import { CANCELLED, type Card, type Cards } from './cards.js';
import { CONSOLE } from './hosts.js';

const commentSchema = z.object({
  id: z.number(),
  content: z.string(),
  username: z.string(),
  isDeleted: z.boolean().nullish(),
});
const NOT_OWN_COMMENT = 101;

/** Oldest first. */
async function commentsOn(cards: Cards, id: string) {
  const schema = z.object({ result: z.array(commentSchema).nullish() });
  const { result } = await cards.cli.call(`read the comments on issue ${id}`, 'comment get', cards.flagsOf(id), schema);
  return (result ?? []).filter(({ isDeleted }) => !isDeleted).sort((a, b) => a.id - b.id);
}

const propertyOf = ({ properties }: Card, name: string) =>
  properties?.find(({ propertyName }) => propertyName === name)?.displayValue ?? '';

/** The first label is the card's type, which a commit's subject needs. */
const labelsOf = (card: Card) => [card.type.name, ...propertyOf(card, '标签').split(/\s*[,，]\s*/)].filter(Boolean);

function issueOf(cards: Cards, card: Card, comments: HostedIssue['comments']): Issue {
  const id = String(card.sequence);
  const issue = issueFrom({
    id,
    title: card.title,
    body: markdownOfHtml(card.detail ?? ''),
    labels: labelsOf(card),
    state: cards.isOpen(card) ? 'open' : 'closed',
    url: `${CONSOLE}/icafe/issue/${cards.space}-${id}/show`,
    dependencies: [],
    comments,
  });
  // People name a card "space-3", which to the parser is no issue, or another tracker's.
  const numbered = issue.body.replace(/(?<![\w-])([\w-]+)-(\d+)\b/g, (name, space, number) =>
    space.toLowerCase() === cards.space.toLowerCase() ? `#${number}` : name,
  );
  const { dependencies } = parseIssue(id, numbered, card.title);
  const abandoned = issue.state === 'closed' && CANCELLED.test(card.status);
  return { ...issue, abandoned, dependencies, priority: priorityNamed(propertyOf(card, '优先级')) ?? issue.priority };
}

/** `kept` gives what is to stay of our earlier comment, below the new text. */
function ensureComment(cards: Cards, id: string, { markdown, mark }: MarkedText, kept: (html: string) => string) {
  const { cli, space } = cards;
  const what = `comment on issue ${id}`;
  const html = htmlOfMarkdown(markdown);
  return exclusive(`icafe ${space}-${id}`, async () => {
    const marked = (await commentsOn(cards, id)).filter((comment) => hasVisibleMark(comment.content));
    // The CLI does not say who we are, but iCafe lets nobody edit another's comment.
    for (const comment of marked.toReversed()) {
      // A report that has a status above it is written again, which takes the status away.
      if (firstMarkIn(comment.content) === mark) return;
      const flags = { space, 'comment-id': comment.id, content: html + kept(comment.content) };
      if (await cli.call(what, 'comment update', flags, z.unknown()).catch(nullOn(NOT_OWN_COMMENT))) return;
    }
    await cli.call(what, 'comment create', { ...cards.flagsOf(id), content: html }, z.unknown());
  });
}

export function icafeTracker(cards: Cards): Tracker {
  const isWriter = askingOnce((username) => cards.canWrite(username));
  const trustOf = async ({ createdUser, lastModifiedUser }: Card, label: string | null) =>
    byLastModifier(label, {
      author: await isWriter(createdUser?.username),
      modifier: await isWriter((lastModifiedUser ?? createdUser)?.username),
    });
  const writersComments = async (card: string) => {
    const comments = [];
    for (const { id, username, content } of await commentsOn(cards, card))
      if (!hasVisibleMark(content) && (await isWriter(username)))
        comments.push({ id: String(id), author: username, body: markdownOfHtml(content) });
    return comments;
  };
  const withComments = async (card: Card) => issueOf(cards, card, await writersComments(String(card.sequence)));
  return {
    isOpen: async (id) => cards.isOpen(await cards.get(id)),
    close: (id) => cards.close(id),
    read: async (id) => withComments(await cards.get(id)),

    async readOffered(id, label) {
      const card = await cards.get(id);
      return isOffered(await trustOf(card, label)) ? withComments(card) : null;
    },

    async reread(known) {
      const card = await cards.get(known.id);
      const issue = await withComments(card);
      const isEdited = issue.title !== known.title || issue.description !== known.description;
      const hasIgnoredEdit = isEdited && !(await isWriter(card.lastModifiedUser?.username));
      return { issue: hasIgnoredEdit ? known : issue, hasIgnoredEdit };
    },

    async requireLabel(label) {
      requireNoSlip(label, (await cards.open()).flatMap(labelsOf), `The space ${cards.space}`);
    },

    async wordOn(id, label) {
      const labels = labelsOf(await cards.get(id));
      const replies = (await writersComments(id)).map(({ id, body }) => ({ id, text: body }));
      return { replies, labelling: hasLabel(labels, label) ? 'labelled' : null };
    },

    async survey(label) {
      const open = await cards.open();
      const parents = new Set(open.map(({ parent }) => parent?.sequence));
      const { issues, unreadable }: Survey = { issues: [], unreadable: [] };
      for (const card of open.filter((each) => hasLabel(labelsOf(each), label))) {
        const trust = await trustOf(card, label);
        const busy = parents.has(card.sequence) && { busy: HAS_OPEN_PARTS };
        try {
          issues.push({ issue: issueOf(cards, card, []), stamp: expiringStampOf(card), ...trust, ...busy });
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          unreadable.push(...error.problems.map((problem) => ({ id: String(card.sequence), problem })));
        }
      }
      return { issues, unreadable };
    },

    show: (id, markdown) => ensureComment(cards, id, markedStatus(markdown), outcomeIn),
    report: (summary) => ensureComment(cards, summary.issue, markedOutcome(summary), () => ''),
  };
}
