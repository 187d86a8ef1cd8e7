import { fieldsNamed, proseLines } from '../text/markdown.js';
import { type Block, blocksOf, type Span } from '../text/markdown-blocks.js';

export const HEADINGS = { en: 'autoresearch result', zh: '自动处理结果' };

export interface ResultBlock extends Span {
  /** The run that wrote it; null when another tool did. */
  key: string | null;
  succeeded: boolean;
}

/** The last line of a block that this product wrote. */
export function markerOf(key: string): string {
  return `<!-- autoresearch:result ${encodeURI(key)} -->`;
}

const MARKER = /<!-- autoresearch:result (\S+) -->/;
// The bash tool writes a block only after a success, with its whole log inside, and ends it with this line.
const SIGN_OFF = /^该 Issue 已由 autoresearch 自动实现.*$/m;
const DEFAULT_PASSING_SCORE = 85;

/** Whether a status, as a person or a tool wrote it, means that the work is done. */
export function meansDone(status: string): boolean {
  return /^[^\p{L}]*(?:(?:completed?|closed|done|merged|success)\b|已?完成|已关闭|已合并|成功)/iu.test(status);
}

function isHeading(node: Block): boolean {
  return node.type === 'heading' && Object.values(HEADINGS).includes(proseLines(node).join(' ').toLowerCase());
}

function readBlock(markdown: string, nodes: Block[], index: number, next: number | undefined): ResultBlock[] {
  const [before, heading] = [nodes[index - 1], nodes[index]];
  if (!heading) return [];
  const { start } = before?.type === 'rule' ? before : heading;
  const section = markdown.slice(start, next && nodes[next]?.start);
  const [marker, signOff] = [MARKER.exec(section), SIGN_OFF.exec(section)];
  const last = marker ?? signOff;
  const following = nodes.slice(index + 1, next);
  const fields = marker ? following.find((node) => node.type === 'list') : following[0];
  const lines = fields ? proseLines(fields) : [];
  const [status] = fieldsNamed(lines, /^(?:status|状态)$/i);
  const [score] = fieldsNamed(lines, /^(?:score|(?:最终)?评分)$/i);
  // With none of these, it is a part of the task that happens to have this heading.
  if (!last && status === undefined && score === undefined) return [];
  const end = last ? start + last.index + last[0].length : (fields ?? heading).end;
  const passed = !marker && (signOff !== null || Number.parseFloat(score ?? '') >= DEFAULT_PASSING_SCORE);
  return [{ start, end, key: marker?.[1] ?? null, succeeded: status === undefined ? passed : meansDone(status) }];
}

/** The result blocks in an issue, in order. One that is quoted in a code block is not among them. */
export function findResultBlocks(markdown: string): ResultBlock[] {
  if (!Object.values(HEADINGS).some((heading) => markdown.toLowerCase().includes(heading))) return [];
  const nodes = blocksOf(markdown);
  const headings = nodes.flatMap((node, index) => (isHeading(node) ? index : []));
  return headings.flatMap((index, nth) => readBlock(markdown, nodes, index, headings[nth + 1]));
}

/** The last block decides. Ours is replaced in place, so it may be the newest without being the last. */
export function reportsSuccess(blocks: ResultBlock[]): boolean {
  return blocks.some((block) => block.succeeded && (block.key !== null || block === blocks.at(-1)));
}

export const LABELS = {
  status: { en: 'Status', zh: '状态' },
  reason: { en: 'Reason', zh: '原因' },
  score: { en: 'Score', zh: '评分' },
  rounds: { en: 'Rounds', zh: '迭代次数' },
  agents: { en: 'Agents', zh: '实现方式' },
  branch: { en: 'Branch', zh: '分支' },
  gates: { en: 'Gates', zh: '门禁' },
  proof: { en: 'Proof', zh: '证明' },
  flow: { en: 'Flow', zh: '流程' },
  doubt: { en: 'Doubt', zh: '疑点' },
  probe: { en: 'Probe', zh: '探针' },
  decision: { en: 'Decision', zh: '决定' },
  finding: { en: 'Finding', zh: '遗留问题' },
  notes: { en: 'Note', zh: '备注' },
  time: { en: 'Time', zh: '完成时间' },
};

const anyOf = (names: Record<string, string>[]) => names.flatMap((name) => Object.values(name)).join('|');
const OWN_LINE = new RegExp(
  `^(?:#+ (?:${anyOf([HEADINGS])})|[-*+] +\\*\\*(?:${anyOf(Object.values(LABELS))})\\*\\*:.*|[-*_ ]{3,})[ \\t]*$\\n?`,
  'gm',
);

/** What a person has written inside a block of ours. It is theirs, and part of the task. */
export function additionsTo(markdown: string, block: ResultBlock): string {
  if (block.key === null) return '';
  return markdown.slice(block.start, block.end).replace(MARKER, '').replace(OWN_LINE, '').trim();
}
