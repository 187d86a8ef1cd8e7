import { describeProbe } from '../evidence/probe.js';
import { describeProof } from '../evidence/proof.js';
import { describeFinding } from '../evidence/review.js';
import { describeAnswer, describeFlow } from '../evidence/summary.js';
import { additionsTo, findResultBlocks, HEADINGS, LABELS, markerOf } from '../issue/result-block.js';
import type { RunSummary } from '../run/result.js';
import { readFrontMatter } from '../text/front-matter.js';
import { proseLines, withoutSpans } from '../text/markdown.js';
import { blocksOf } from '../text/markdown-blocks.js';

type Language = keyof typeof HEADINGS;
type Field = [label: Record<Language, string>, value: string | null];

const MOST_PROOF = 5;
const GATES = {
  green: { en: 'passed', zh: '通过' },
  red: { en: 'failed', zh: '未通过' },
  'known failures': { en: 'failed, but only as on the base', zh: '未通过，但与基线相同' },
  none: { en: 'none in this project, so nothing was built or tested', zh: '项目没有门禁，未构建或测试' },
  'not run': { en: 'not run', zh: '未运行' },
};

/** Chinese issues are full of English names, and English ones may quote Chinese, so the share decides. */
function languageOf(markdown: string): Language {
  const text = blocksOf(markdown).flatMap(proseLines).join(' ');
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const han = count(/\p{sc=Han}/gu);
  const isJapanese = count(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu) * 4 > han;
  return !isJapanese && han * 2 > count(/[a-z]+/gi) ? 'zh' : 'en';
}

function render(summary: RunSummary, language: Language): string {
  const each = (label: Record<Language, string>, lines: string[]) => lines.map((line): Field => [label, line]);
  const fields: Field[] = [
    [LABELS.status, summary.status],
    [LABELS.reason, summary.reason],
    [LABELS.score, summary.score === null ? null : `${summary.score}/100`],
    [LABELS.rounds, String(summary.rounds)],
    [LABELS.agents, summary.agents.join(', ')],
    [LABELS.branch, summary.branch],
    [LABELS.gates, GATES[summary.gates][language]],
    ...each(LABELS.proof, describeProof({ tests: summary.proof.slice(0, MOST_PROOF), total: summary.provenTests })),
    ...each(LABELS.flow, summary.flows.map(describeFlow)),
    ...each(
      LABELS.doubt,
      summary.doubts.map((doubt) => `${doubt.summary}. Answer: ${describeAnswer(doubt)}`),
    ),
    ...each(LABELS.probe, summary.probes.map(describeProbe)),
    ...each(LABELS.decision, summary.decisions),
    ...each(LABELS.finding, summary.findings.map(describeFinding)),
    ...each(LABELS.notes, summary.notes),
    [LABELS.time, summary.endedAt],
  ];
  // A reason may quote any output. On one line and with no comment in it, it cannot pass for a part of the block.
  const inert = (value: string) =>
    value
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replaceAll('<!--', '&lt;!--')
      .trim();
  const bullets = fields.flatMap(([label, value]) => (value ? [`- **${label[language]}**: ${inert(value)}`] : []));
  return ['---', `## ${HEADINGS[language]}`, bullets.join('\n'), markerOf(summary.key)].join('\n\n');
}

/** The line that ends a code fence or HTML block left open, which would swallow whatever is added after it. */
function closerOf(markdown: string): string {
  const probed = `${markdown}\n\n# probe`;
  const last = blocksOf(probed).at(-1);
  if (!last || last.type === 'heading') return '';
  const source = probed.slice(last.start).trimStart();
  const fence = /^(?:`{3,}|~{3,})/.exec(source)?.[0];
  const tag = /^<(\w+)/.exec(source)?.[1];
  if (fence || tag) return `${fence ?? `</${tag}>`}\n`;
  if (source.startsWith('<?')) return '?>\n';
  return source.startsWith('<![') ? ']]>\n' : '-->\n';
}

/** The issue's text with this run's result: in place of our earlier block, or else at the end. */
export function withResultBlock(text: string, summary: RunSummary): string {
  const offset = readFrontMatter(text).end;
  const markdown = text.slice(offset);
  const blocks = findResultBlocks(markdown);
  const earlier = blocks.findLast((block) => block.key !== null);
  if (earlier?.key === encodeURI(summary.key)) return text;
  const block = render(summary, languageOf(`${summary.title}\n\n${withoutSpans(markdown, blocks)}`));
  if (earlier) {
    const replacement = [block, additionsTo(markdown, earlier)].filter(Boolean).join('\n\n');
    return text.slice(0, offset + earlier.start) + replacement + text.slice(offset + earlier.end);
  }
  const closed = `${text}${text.endsWith('\n') ? '' : '\n'}${closerOf(markdown)}`;
  return `${closed}${closed.endsWith('\n\n') ? '' : '\n'}${block}\n`;
}
