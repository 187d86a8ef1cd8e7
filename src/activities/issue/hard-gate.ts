import { changedFiles } from '../../adapters/git/diffs.js';
import { BLANK_REPORT, type GateReport, type Gates } from '../../domain/evidence/gate.js';
import { clip } from '../../domain/text/text.js';
import { exclusive } from '../../system/exclusive.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { examine } from '../workspace/exam.js';
import { type GateInput, runGateCommands } from './gate-commands.js';
import { deletedTestPages } from './ui-gate.js';

async function unresolved({ repository }: RunContext, { commit, conflicts }: GateInput): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const search = ['--literal-pathspecs', 'grep', '-nE', '^(<{7}|>{7}) ', commit, '--', ...conflicts];
  const markers = await repository.ask(search);
  return markers ? [`Conflict markers are left\n${clip(markers.replaceAll(`${commit}:`, ''), 2000)}`] : [];
}

export function runHardGate(context: RunContext, input: GateInput): Promise<{ gates: Gates; report: GateReport }> {
  return exclusive(context.folder.gates, async () => {
    const read = async () => {
      const changed = await changedFiles(context.repository, input.base, input.commit);
      const exam = await examine(context, input.base, changed, workspaceOf(context).gates);
      return { changed, exam, conflicts: await unresolved(context, input) };
    };
    const [failedSetup, { changed, exam, conflicts }] = await Promise.all([
      readyGatesCheckout(context, input.step, input.commit),
      read(),
    ]);
    if (changed.length === 0) return { gates: input.gates, report: { ...BLANK_REPORT, empty: true } };
    const { gates, runs, objections, remarks, ui } = await runGateCommands(context, input, failedSetup);
    const report = {
      empty: false,
      runs,
      ui,
      weakenings: [...exam.weakenings, ...(ui ? deletedTestPages(context.request.settings, changed) : [])],
      remarks: [...exam.remarks, ...remarks],
      objections: [...conflicts, ...objections],
    };
    return { gates, report };
  });
}
