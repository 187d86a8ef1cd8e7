import { sectionsNamed } from '../text/markdown.js';
import { blocksOf } from '../text/markdown-blocks.js';
import { visibleText, visibleTitle } from '../text/visible.js';
import { joinFlows } from './flows.js';
import { CRITERIA_HEADING, isFormBox, withoutUnanswered } from './forms.js';
import type { Issue } from './issue.js';
import { parseIssue } from './parse.js';
import { priorityOfLabels } from './priority.js';

/** An issue as a tracker's API gives it. */
export interface HostedIssue
  extends Pick<Issue, 'id' | 'title' | 'body' | 'labels' | 'dependencies' | 'state' | 'abandoned' | 'url'> {
  /** Oldest first, and only from people who may change the task. */
  comments: { author: string; body: string }[];
  /** The labels of the tick boxes in the repository's issue forms. */
  formBoxes?: string[];
}

function withoutFormBoxes({ id, title, body, criteria }: Issue, boxes: string[]): Issue['criteria'] {
  const others = criteria.filter(({ text }) => !isFormBox(text, boxes));
  if (others.length === criteria.length) return criteria;
  const section = sectionsNamed(blocksOf(body), CRITERIA_HEADING).map(({ start, end }) => body.slice(start, end));
  const kept = new Set([...others, ...parseIssue(id, section.join('\n\n'), title).criteria].map(({ text }) => text));
  return criteria.filter(({ text }) => kept.has(text));
}

/** Comments are part of the task, checkboxes included. Each is parsed alone, so that an open fence hides no other. */
export function issueFrom(
  { comments, formBoxes = [], ...hosted }: HostedIssue,
  idOfLink: (link: string) => string[] = () => [],
): Issue {
  const title = visibleTitle(hosted.title);
  const main = parseIssue(hosted.id, withoutUnanswered(visibleText(hosted.body)), title);
  const added = comments.map(({ author, body }) => ({ author, ...parseIssue(hosted.id, visibleText(body), title) }));
  const parts = [main, ...added];
  const asked = withoutFormBoxes(main, formBoxes);
  const criteria = new Set([...asked, ...added.flatMap((part) => part.criteria)].map(({ text }) => text));
  const dependencies = new Set([
    ...hosted.dependencies,
    ...parts.flatMap((part) => [...part.dependencies, ...(part.linked ?? []).flatMap(idOfLink)]),
  ]);
  const sections = added.filter(({ body }) => body).map(({ author, body }) => `## Comment by ${author}\n\n${body}`);
  const commented = added.flatMap(({ author, flows = [] }) =>
    flows.map((flow) =>
      flow.problem ? { ...flow, problem: `${flow.problem} It is in a comment by ${author}.` } : flow,
    ),
  );
  return {
    ...hosted,
    title: main.title,
    description: hosted.body,
    body: [main.body, ...sections].filter(Boolean).join('\n\n'),
    criteria: [...criteria].map((text, index) => ({ id: index + 1, text })),
    ...joinFlows([...(main.flows ?? []), ...commented]),
    dependencies: [...dependencies].filter((id) => id !== main.id),
    labels: [...new Set([...hosted.labels, ...main.labels])],
    priority: priorityOfLabels(hosted.labels) ?? main.priority,
  };
}
