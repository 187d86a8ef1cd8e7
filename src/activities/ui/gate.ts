// The UI gate: a browser looks at the change, and then at the base.
import { readFileSync } from 'node:fs';
import { buildGatesOf, type Gates } from '../../domain/evidence/gate.js';
import { judgeLooks, type Looks, type UiEvidence } from '../../domain/evidence/ui-verdict.js';
import { bestOf, worthRetrying } from '../../domain/ui/faults.js';
import type { SourcedFlow } from '../../domain/ui/flow.js';
import { isOfTheTree, type Look } from '../../domain/ui/look.js';
import type { Screenshot } from '../../domain/ui/report.js';
import { digest } from '../../system/digest.js';
import { remembered } from '../../system/files.js';
import { tryGates } from '../evidence/one-try.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { lookAtApp } from './look.js';

interface Wanted {
  step: string;
  flows: SourcedFlow[];
}

export interface HeadLook {
  look: Look;
  /** The pages and flows that failed once, and then passed. */
  flaky: string[];
}

const playable = (flows: SourcedFlow[]) => flows.filter(({ problem }) => !problem);

function lookOnce(context: RunContext, { step, flows }: Wanted): Promise<Look> {
  return remembered(context.folder.evidence(step), () => lookAtApp(context, { step, flows: playable(flows) }));
}

/** Looks at the gates' checkout as it is. A failure that may be chance must be seen twice. */
export async function lookAtHead(context: RunContext, { step, flows }: Wanted): Promise<HeadLook> {
  const first = await lookOnce(context, { step, flows });
  if (first.kind !== 'seen') return { look: first, flaky: [] };
  const dropped = flows.filter(({ source }) => source === 'dropped').map(({ name }) => name);
  const failed = worthRetrying(first.checks).filter(({ name }) => !dropped.includes(name));
  if (failed.length === 0) return { look: first, flaky: [] };
  const again = flows.filter(({ name }) => failed.some((check) => check.name === name));
  const second = await lookOnce(context, { step: `${step}-again`, flows: again });
  if (second.kind !== 'seen') return { look: first, flaky: [] };
  const { checks, flaky } = bestOf(first.checks, second.checks);
  return { look: { ...first, checks }, flaky };
}

/** Brings the gates' checkout to `commit`, set up and built. The caller holds it. */
export async function buildCommit(context: RunContext, step: string, commit: string, gates: Gates): Promise<boolean> {
  return (await tryGates(context, { step: `${step}-build`, commit, gates: buildGatesOf(gates), collects: false }))
    .isSetUp;
}

/** Null where the base cannot be set up. The caller holds the gates' checkout. */
async function lookAtBase(context: RunContext, { step, base, flows }: Wanted & { base: string }) {
  const key = digest(JSON.stringify([base, playable(flows)]), 32);
  const { look } = await remembered<{ look: Look | null }>(context.folder.evidence(`ui-base-${key}`), async () => {
    const isBuilt = await buildCommit(context, step, base, workspaceOf(context).gates);
    const first = isBuilt ? await lookOnce(context, { step, flows }) : null;
    // One slow start would make every flow proof, and every old fault new.
    const mayPass = first !== null && first.kind !== 'seen' && first.kind !== 'no-app';
    return { look: mayPass ? await lookOnce(context, { step: `${step}-again`, flows }) : first };
  });
  return look;
}

const marked = (shot: Screenshot): Screenshot =>
  shot.before && readFileSync(shot.before).equals(readFileSync(shot.path)) ? { ...shot, isUnchanged: true } : shot;

/** Plays on the base what was played on the head, and judges the two. The caller holds the gates' checkout. */
export async function judgeAgainstBase(
  context: RunContext,
  { step, base, ...looks }: Omit<Looks, 'base'> & { step: string; base: string },
): Promise<UiEvidence> {
  const before = isOfTheTree(looks.head)
    ? await lookAtBase(context, { step: `${step}-base`, base, flows: looks.flows })
    : null;
  const { report, ...evidence } = judgeLooks({ ...looks, base: before });
  return { ...evidence, report: { ...report, screenshots: report.screenshots.map(marked) } };
}
