import type { Nodes, RootContent } from 'mdast';
import stripAnsi from 'strip-ansi';
import { readFrontMatter } from '../text/front-matter.js';
import { blocksOf, fieldsNamed, proseLines, sectionsNamed, sourceOf, spanOf, withoutSpans } from '../text/markdown.js';
import { oneLine } from '../text/text.js';
import { DEPENDENCIES, dependenciesStatedIn, referencesIn } from './dependencies.js';
import { canonicalId, type Issue } from './issue.js';
import { priorityNamed, priorityOfLabels } from './priority.js';
import { findResultBlocks, meansDone, remarksIn, reportsSuccess } from './result-block.js';

const LABELS = /^(?:labels?|tags|标签)$/i;
const PRIORITY = /^(?:priority|优先级)$/i;
const CHECKBOX = /^(?:\[\s*[xX✓✔√]?\s*\](?![([])|【\s*[xX✓✔√]?\s*】|[☐☑☒□])\s*/;
const MAX_TITLE = 200;

/** `-[ ] text` and `1、[ ] text` are no list items to Markdown, but they are to whoever typed them. */
function withTidyCheckboxes(markdown: string): string {
  return markdown.replace(/^([ \t]*)(?:[-*+•–]|(\d+)[.)、])[ \t]*(?=\[[ xX]?\])/gm, (typed, indent, number) =>
    /[-*+.)][ \t]+$/.test(typed) ? typed : `${indent}${number ? `${number}.` : '-'} `,
  );
}

function checkboxesIn(node: Nodes, markdown: string): string[] {
  if (node.type === 'paragraph') {
    const lines = sourceOf(node, markdown).split(/\n[\s>]*/);
    const starts = lines.flatMap((line, index) => (CHECKBOX.test(line) ? [index] : []));
    return starts.map((start, nth) =>
      oneLine(
        lines
          .slice(start, starts[nth + 1])
          .join(' ')
          .replace(CHECKBOX, ''),
      ),
    );
  }
  return 'children' in node ? node.children.flatMap((child) => checkboxesIn(child, markdown)) : [];
}

/** The first level-one heading; without one, the front matter's title or else the first line. */
function splitTitle(markdown: string, declared: string | undefined): { title: string; body: string } {
  const blocks = blocksOf(markdown).filter((block) => block.type !== 'thematicBreak' && block.type !== 'html');
  const first = blocks[0];
  const heading =
    blocks.find((block) => block.type === 'heading' && block.depth === 1 && block.children.length > 0) ??
    (!declared && first?.type === 'heading' ? first : undefined);
  if (heading?.type === 'heading') {
    const title = oneLine(heading.children.map((child) => sourceOf(child, markdown)).join(''));
    if (title) return { title, body: withoutSpans(markdown, [spanOf(heading)]) };
  }
  const lines = blocks.flatMap((block) => sourceOf(block, markdown).split('\n'));
  const line = lines.map((text) => oneLine(text.replace(/^[\s#＃>*+`~-]+/, '')).replace(CHECKBOX, '')).find(Boolean);
  return { title: oneLine(declared ?? '') || [...(line ?? '')].slice(0, MAX_TITLE).join(''), body: markdown };
}

function criteriaIn(blocks: RootContent[], markdown: string): Issue['criteria'] {
  const listsDependencies = new Set(sectionsNamed(blocks, DEPENDENCIES));
  return blocks
    .flatMap((block) =>
      checkboxesIn(block, markdown).filter((text) => !listsDependencies.has(block) || referencesIn(text).length === 0),
    )
    .filter(Boolean)
    .map((text, index) => ({ id: index + 1, text }));
}

/** Reads an issue. A hosted tracker gives the `title`; otherwise it is found in the text, and empty if that is. */
export function parseIssue(id: string, markdown: string, title?: string): Issue {
  // Colour may be pasted from a terminal. Before a list marker, it would hide the criterion.
  const text = stripAnsi(markdown)
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');
  const front = readFrontMatter(text);
  const content = text.slice(front.end);
  const results = findResultBlocks(content);
  const remarks = results.map((block) => remarksIn(content, block));
  const task = [withoutSpans(content, results), ...remarks].filter(Boolean).join('\n\n');
  const parts = title === undefined ? splitTitle(task, front.values(/^(?:title|标题)$/i)[0]) : { title, body: task };

  const tidy = withTidyCheckboxes(parts.body);
  const blocks = blocksOf(tidy);
  const lines = blocks.flatMap(proseLines);
  const valuesOf = (name: RegExp) => [
    ...front.values(name),
    ...fieldsNamed(lines, name),
    ...sectionsNamed(blocks, name).flatMap(proseLines),
  ];
  const dependencies = [...valuesOf(DEPENDENCIES).flatMap(referencesIn), ...lines.flatMap(dependenciesStatedIn)];
  const labels = valuesOf(LABELS).flatMap((value) =>
    value
      .split(/[,，、]/)
      .map((text) => oneLine(text))
      .filter(Boolean),
  );
  const [priority] = valuesOf(PRIORITY).flatMap((value) => priorityNamed(value) ?? []);
  const isClosed = reportsSuccess(results) || front.values(/^(?:status|state|状态)$/i).some(meansDone);
  return {
    id: canonicalId(id),
    title: oneLine(parts.title),
    body: parts.body,
    criteria: criteriaIn(blocks, tidy),
    dependencies: [...new Set(dependencies)].filter((other) => other !== canonicalId(id)),
    labels: [...new Set(labels)],
    priority: priority ?? priorityOfLabels(labels),
    state: isClosed ? 'closed' : 'open',
    url: null,
  };
}
