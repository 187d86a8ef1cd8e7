import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { type HostedIssue, issueFrom } from '../../../domain/issue/hosted.js';
import type { Issue } from '../../../domain/issue/issue.js';
import { priorityNamed } from '../../../domain/issue/priority.js';
import type { RunSummary } from '../../../domain/run/result.js';
import { UserError } from '../../../domain/text/problems.js';
import { exclusive } from '../../../system/exclusive.js';
import { requireNoSlip } from '../common/labels.js';
import { nullOn, Refusal } from '../common/refusal.js';
import { escapeHtml, markdownOfRichText } from '../common/rich-text.js';
import { expiringStampOf } from '../common/stamps.js';
import { byLastModifier, HAS_OPEN_PARTS, hasLabel, isOffered, type Survey, type Tracker } from '../common/tracker.js';
import { hasVisibleMark, markedOutcome } from '../common/visible-mark.js';
import { type Api, text } from './api.js';
import { CANCELLED_STAGE, getItem, type Item, isOpen, markDone, personSchema, searchItems } from './items.js';

const commentSchema = z.object({
  id: z.coerce.string(),
  content: text.transform((content) => content ?? ''),
  user: personSchema,
  gmtCreate: z.coerce.date(),
});

const valuesSchema = z
  .array(z.object({ displayValue: text }))
  .nullish()
  .transform((values) => (values ?? []).flatMap(({ displayValue }) => displayValue ?? []));
const activitySchema = z.object({
  eventTime: z.number().nullish(),
  operator: personSchema,
  newValue: valuesSchema,
  oldValue: valuesSchema,
});

/** By stamp. */
const surveyed = new LRUCache<string, { item: Item; issue: Issue }>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: (known) => JSON.stringify(known).length,
});

const labelsOf = ({ labels }: Item) => (labels ?? []).flatMap(({ name }) => name ?? []);
const numberOf = ({ serialNumber }: Item) => Number(serialNumber.split('-').at(-1));

/** Oldest first. */
async function commentsOn(api: Api, { id, serialNumber }: Item) {
  const what = `read the comments on issue ${serialNumber}`;
  const comments = await api.list(what, `GET projex/workitems/${id}/comments`, {}, commentSchema);
  return comments.sort((a, b) => a.gmtCreate.getTime() - b.gmtCreate.getTime());
}

async function membersOf(api: Api, project: string): Promise<Set<unknown>> {
  const schema = z.array(z.object({ userId: z.string() }));
  const members = await api.call("read the project's members", `GET projex/projects/${project}/members`, {}, schema);
  return new Set(members.map(({ userId }) => userId));
}

/** One that the token cannot read keeps its id, so that it still holds up what depends on it. */
async function prerequisitesOf(api: Api, { id, serialNumber }: Item): Promise<string[]> {
  const what = `read what issue ${serialNumber} depends on`;
  const schema = z.array(z.object({ resourceId: z.string() }));
  const records = await api.call(
    what,
    `GET projex/workitems/${id}/relationRecords`,
    { relationType: 'DEPEND_ON' },
    schema,
  );
  const named = z.object({ serialNumber: z.string() });
  return Promise.all(
    records.map(async ({ resourceId }) => {
      const other = await api.call(what, `GET projex/workitems/${resourceId}`, {}, named).catch(nullOn(403, 404));
      return other?.serialNumber ?? resourceId;
    }),
  );
}

async function issueOf(api: Api, item: Item, comments: HostedIssue['comments']): Promise<Issue> {
  const issue = issueFrom({
    id: item.serialNumber,
    title: item.subject,
    body: markdownOfRichText(item.description ?? ''),
    labels: labelsOf(item),
    state: isOpen(api, item) ? 'open' : 'closed',
    url: null,
    dependencies: await prerequisitesOf(api, item),
    comments,
  });
  // "#3" in the text is the same project's item 3.
  const serials = issue.dependencies.map((id) => (/^\d{1,10}$/.test(id) ? issue.id.replace(/\d+$/, id) : id));
  const priority = item.customFieldValues?.find(({ fieldId }) => fieldId === 'priority')?.values?.[0]?.displayValue;
  return {
    ...issue,
    abandoned: item.statusStageId === CANCELLED_STAGE,
    dependencies: [...new Set(serials)].filter((id) => id !== issue.id),
    priority: issue.priority ?? priorityNamed(priority ?? ''),
  };
}

async function membersComments(api: Api, item: Item) {
  const byPeople = (await commentsOn(api, item)).filter(({ content }) => !hasVisibleMark(content));
  const members = byPeople.length > 0 ? await membersOf(api, item.space.id) : new Set();
  return byPeople
    .filter(({ user }) => members.has(user?.id))
    .map(({ id, user, content }) => ({ id, author: user?.name ?? 'a member', body: markdownOfRichText(content) }));
}

const withComments = async (api: Api, item: Item) => issueOf(api, item, await membersComments(api, item));

const trustOf = ({ creator, modifier }: Item, members: Set<unknown>, label: string | null) =>
  byLastModifier(label, { author: members.has(creator?.id), modifier: members.has((modifier ?? creator)?.id) });

async function wholeOf(api: Api, { id }: Item) {
  const item = await getItem(api, id);
  return { item, issue: await issueOf(api, item, []) };
}

async function survey(api: Api, label: string | null): Promise<Survey> {
  const open = await searchItems(api, 'open');
  const parents = new Set(open.map(({ parentId }) => parentId));
  const found = open.filter((item) => hasLabel(labelsOf(item), label));
  const members = await membersOf(api, api.place.project);
  const { issues, unreadable }: Survey = { issues: [], unreadable: [] };
  // One at a time: each takes two requests, and Yunxiao limits their rate.
  for (const brief of found.sort((a, b) => numberOf(a) - numberOf(b))) {
    const stamp = expiringStampOf(brief);
    try {
      const known = surveyed.get(stamp) ?? (await wholeOf(api, brief));
      surveyed.set(stamp, known);
      const busy = parents.has(brief.id) && { busy: HAS_OPEN_PARTS };
      issues.push({ issue: known.issue, stamp, ...trustOf(known.item, members, label), ...busy });
    } catch (error) {
      if (!(error instanceof UserError) || (error instanceof Refusal && error.status === 401)) throw error;
      unreadable.push(...error.problems.map((problem) => ({ id: brief.serialNumber, problem })));
    }
  }
  return { issues, unreadable };
}

/** Its time, or 0: the reference does not promise that a label shows among an item's activities. */
async function labellingOf(api: Api, item: Item, label: string): Promise<string | null> {
  if (!hasLabel(labelsOf(item), label)) return null;
  const what = `read the history of issue ${item.serialNumber}`;
  const route = `GET projex/workitems/${item.id}/activities` as const;
  const events = (await api.call(what, route, {}, z.array(activitySchema)).catch(nullOn(403, 404))) ?? [];
  const added = events.filter(({ newValue, oldValue }) => hasLabel(newValue, label) && !hasLabel(oldValue, label));
  const members = added.length > 0 ? await membersOf(api, item.space.id) : new Set();
  const times = added.filter(({ operator }) => members.has(operator?.id)).map(({ eventTime }) => eventTime ?? 0);
  return String(Math.max(0, ...times));
}

/** The API cannot edit a comment, so each new outcome is a new one. */
async function ensureComment(api: Api, summary: RunSummary): Promise<void> {
  const item = await getItem(api, summary.issue);
  const { markdown, mark } = markedOutcome(summary);
  const latest = (await commentsOn(api, item)).findLast(({ content }) => hasVisibleMark(content));
  if (latest?.content.includes(mark)) return;
  // Whether it is shown as Markdown or as HTML, this holds no tag.
  const content = markdown.replace(/\\?([<>])/g, (_, sign) => escapeHtml(sign));
  const what = `comment on issue ${item.serialNumber}`;
  await api.call(what, `POST projex/workitems/${item.id}/comments`, { content }, z.unknown());
}

export function yunxiaoTracker(api: Api): Tracker {
  return {
    survey: (label) => survey(api, label),
    requireLabel: async (label) =>
      requireNoSlip(label, (await searchItems(api, 'all')).flatMap(labelsOf), 'The project'),

    async wordOn(id, label) {
      const item = await getItem(api, id);
      const replies = (await membersComments(api, item)).map(({ id, body }) => ({ id, text: body }));
      return { replies, labelling: await labellingOf(api, item, label) };
    },

    isOpen: async (id) => isOpen(api, await getItem(api, id)),

    read: async (id) => withComments(api, await getItem(api, id)),

    async readOffered(id, label) {
      const item = await getItem(api, id);
      return isOffered(trustOf(item, await membersOf(api, item.space.id), label)) ? withComments(api, item) : null;
    },

    async reread(known) {
      const item = await getItem(api, known.id);
      const issue = await withComments(api, item);
      const isEdited = issue.title !== known.title || issue.description !== known.description;
      const hasIgnoredEdit = isEdited && !(await membersOf(api, item.space.id)).has(item.modifier?.id);
      return { issue: hasIgnoredEdit ? known : issue, hasIgnoredEdit };
    },

    report: (summary) => exclusive(`${api.place.repository}#${summary.issue}`, () => ensureComment(api, summary)),

    async close(id) {
      const item = await getItem(api, id);
      if (isOpen(api, item)) await markDone(api, item);
    },
  };
}
