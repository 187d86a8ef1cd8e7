import stripAnsi from 'strip-ansi';
import { readFrontMatter } from '../text/front-matter.js';
import { fieldsNamed, proseLines, sectionsNamed, withoutSpans } from '../text/markdown.js';
import { type Block, blocksOf } from '../text/markdown-blocks.js';
import { oneLine } from '../text/text.js';
import { DEPENDENCIES, dependenciesStatedIn, isLinked, referencesIn, withoutAddresses } from './dependencies.js';
import { flowsIn } from './flows.js';
import { canonicalId, type Issue } from './issue.js';
import { priorityNamed, priorityOfLabels } from './priority.js';
import { additionsTo, findResultBlocks, meansDone, reportsSuccess } from './result-block.js';

const LABELS = /^(?:labels?|tags|标签)$/i;
const PRIORITY = /^(?:priority|优先级)$/i;
const CHECKBOX = /^(?:\[\s*[xX✓✔√]?\s*\](?![([])|【\s*[xX✓✔√]?\s*】|[☐☑☒□])\s*/;
const GIVEN_UP =
  /^[^\p{L}]*(?:(?:won['’]?t[ _-]?(?:fix|do)|cancell?ed|rejected|duplicate|invalid|not[ _-]?planned)\b|已?(?:取消|废弃|拒绝))/iu;
const MAX_TITLE = 200;

/** `-[ ] text` and `1、[ ] text` are no list items to Markdown, but they are to whoever typed them. */
function withTidyCheckboxes(markdown: string): string {
  return markdown.replace(/^([ \t]*)(?:[-*+•–]|(\d+)[.)、])[ \t]*(?=\[[ xX]?\])/gm, (typed, indent, number) =>
    /[-*+.)][ \t]+$/.test(typed) ? typed : `${indent}${number ? `${number}.` : '-'} `,
  );
}

function checkboxesIn(block: Block): string[] {
  if (block.type === 'paragraph') {
    const lines = block.text.split(/\n[\s>]*/);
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
  return block.children.flatMap(checkboxesIn);
}

/** The first level-one heading; without one, the front matter's title or else the first line. */
function splitTitle(markdown: string, declared: string | undefined): { title: string; body: string } {
  const blocks = blocksOf(markdown).filter((block) => block.type !== 'rule' && block.type !== 'html');
  const first = blocks[0];
  const heading =
    blocks.find((block) => block.type === 'heading' && block.depth === 1 && block.text) ??
    (!declared && first?.type === 'heading' ? first : undefined);
  if (heading?.text) return { title: oneLine(heading.text), body: withoutSpans(markdown, [heading]) };
  const lines = blocks.flatMap((block) => markdown.slice(block.start, block.end).split('\n'));
  const line = lines.map((text) => oneLine(text.replace(/^[\s#＃>*+`~-]+/, '')).replace(CHECKBOX, '')).find(Boolean);
  return { title: oneLine(declared ?? '') || [...(line ?? '')].slice(0, MAX_TITLE).join(''), body: markdown };
}

function criteriaIn(blocks: Block[]): Issue['criteria'] {
  const listsDependencies = new Set(sectionsNamed(blocks, DEPENDENCIES));
  return blocks
    .flatMap((block) =>
      checkboxesIn(block).filter((text) => !listsDependencies.has(block) || referencesIn(text).length === 0),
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
  const additions = results.map((block) => additionsTo(content, block));
  const task = [withoutSpans(content, results), ...additions].filter(Boolean).join('\n\n');
  const parts = title === undefined ? splitTitle(task, front.values(/^(?:title|标题)$/i)[0]) : { title, body: task };

  const blocks = blocksOf(withTidyCheckboxes(parts.body));
  // Prose leaves out where a link leads.
  const linking = withoutAddresses(parts.body);
  const stated = linking === parts.body ? blocks : blocksOf(withTidyCheckboxes(linking));
  const lines = stated.flatMap(proseLines);
  const valuesOf = (name: RegExp) => [
    ...front.values(name),
    ...fieldsNamed(lines, name),
    ...sectionsNamed(stated, name).flatMap(proseLines),
  ];
  const dependencies = [...valuesOf(DEPENDENCIES).flatMap(referencesIn), ...lines.flatMap(dependenciesStatedIn)];
  const labels = valuesOf(LABELS).flatMap((value) =>
    value
      .split(/[,，、]/)
      .map((text) => oneLine(text))
      .filter(Boolean),
  );
  const [priority] = valuesOf(PRIORITY).flatMap((value) => priorityNamed(value) ?? []);
  const lastRun = results.findLast(({ key }) => key)?.key;
  const statuses = front.values(/^(?:status|state|状态)$/i);
  const abandoned = statuses.some((status) => GIVEN_UP.test(status));
  const isClosed = abandoned || reportsSuccess(results) || statuses.some(meansDone);
  return {
    id: canonicalId(id),
    title: oneLine(parts.title),
    body: parts.body,
    criteria: criteriaIn(blocks),
    ...flowsIn(front, task),
    dependencies: [...new Set(dependencies)].filter((other) => other !== canonicalId(id) && !isLinked(other)),
    ...(dependencies.some(isLinked) && { linked: [...new Set(dependencies.filter(isLinked))] }),
    labels: [...new Set(labels)],
    priority: priority ?? priorityOfLabels(labels),
    state: isClosed ? 'closed' : 'open',
    ...(abandoned && { abandoned }),
    url: null,
    ...(lastRun && { lastRun }),
  };
}
