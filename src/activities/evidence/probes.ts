import { isProtectedByDefault } from '../../domain/evidence/exam/protected.js';
import { type Gates, gatesNeededFor, testGatesOf } from '../../domain/evidence/gate.js';
import { newFailures, type Outcome, outcomeNamed } from '../../domain/evidence/outcome.js';
import { LONGEST_PROBE, type Probe, probeResult, refusalOf } from '../../domain/evidence/probe.js';
import { clip } from '../../domain/text/text.js';
import { isCopy } from '../../project/copies.js';
import { exclusive } from '../../system/exclusive.js';
import { remembered } from '../../system/files.js';
import type { RunContext } from '../run/context.js';
import { runAndConfirm } from './confirm.js';
import { canCollect, runEdited } from './crossed.js';

export interface ProbeInput {
  step: string;
  commit: string;
  tree: string;
  gates: Gates;
  probes: Probe[];
}

/** The record of what the gates made of a tree, which probes are compared with. */
export const headRecord = ({ folder }: RunContext, tree: string) => folder.evidence(`head-${tree}`);

/** Runs each probe by itself, so that one which does not compile cannot fail the others. */
export function runProbes(context: RunContext, { step, commit, tree, probes, ...input }: ProbeInput): Promise<Probe[]> {
  const { repository, request, folder } = context;
  const gates = gatesNeededFor(input.gates, testGatesOf(input.gates));
  return exclusive(folder.gates, async () => {
    const files = (await repository.run(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0').filter(Boolean);
    const unmoved = { isSurprising: () => false, mayBeDisturbed: () => false };
    const heads = await remembered(
      headRecord(context, tree),
      async () => (await runAndConfirm(context, { step, commit, gates, collects: true }, unmoved)).outcomes,
    );
    const isSurprising = (outcome: Outcome) => newFailures(outcome, outcomeNamed(heads, outcome.name)).length > 0;
    const results: Probe[] = [];
    for (const [index, probe] of probes.entries()) {
      const isBarred = isProtectedByDefault(probe.file) || isCopy(probe.file, request.settings.copy);
      const refusal = isBarred ? 'it would replace a file' : refusalOf(probe, files);
      if (refusal) {
        results.push({ ...probe, content: clip(probe.content, LONGEST_PROBE), result: 'not run', detail: refusal });
        continue;
      }
      const edits = [{ path: probe.file, text: probe.content }];
      const run = { step: `${step}-${index + 1}`, parent: commit, edits, gates, collects: canCollect(heads) };
      results.push({ ...probe, ...probeResult(await runEdited(context, run, { ...unmoved, isSurprising }), heads) });
    }
    return results;
  });
}
