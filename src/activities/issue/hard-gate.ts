import { exclusive } from '../../adapters/exclusive.js';
import { changedFiles, type FileChange, readBlobs } from '../../adapters/git/diffs.js';
import { inspectExam, isExamFile } from '../../domain/exam/index.js';
import type { GateReport, Gates } from '../../domain/gate.js';
import { clip } from '../../domain/text.js';
import { type RunContext, workspaceOf } from '../context.js';
import { type GateInput, runGateCommands } from './gate-commands.js';

const MOST_LISTED = 20;

async function examine(context: RunContext, base: string, changed: FileChange[]) {
  const { repository, request } = context;
  if (request.settings.allowTestChanges) return { weakenings: [], remarks: [] };
  const { gates } = workspaceOf(context);
  const files = changed.filter(({ path }) => isExamFile(path, gates));
  const ids = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const blobs = await readBlobs(repository, [`${base}:package.json`, ...ids]);
  const textOf = (name: string | null) => blobs.get(name) ?? null;
  const changes = files.map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
  const manifest = textOf(`${base}:package.json`);
  const { weakenings, remarks } = inspectExam({ changes, gates, manifest, allow: request.settings.allow });
  return {
    weakenings: weakenings.slice(0, MOST_LISTED).map(({ path, problem }) => ({ path, problem: clip(problem, 300) })),
    remarks: remarks.slice(0, MOST_LISTED),
  };
}

async function unresolved({ repository }: RunContext, { commit, conflicts }: GateInput): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const search = ['--literal-pathspecs', 'grep', '-nE', '^(<{7}|>{7}) ', commit, '--', ...conflicts];
  const markers = await repository.ask(search);
  return markers ? [`Conflict markers are left\n${clip(markers.replaceAll(`${commit}:`, ''), 2000)}`] : [];
}

export function runHardGate(context: RunContext, input: GateInput): Promise<{ gates: Gates; report: GateReport }> {
  return exclusive(context.folder.gates, async () => {
    const changed = await changedFiles(context.repository, input.base, input.commit);
    if (changed.length === 0)
      return { gates: input.gates, report: { empty: true, runs: [], weakenings: [], remarks: [], objections: [] } };
    const [{ gates, runs, objections }, exam, conflicts] = await Promise.all([
      runGateCommands(context, input),
      examine(context, input.base, changed),
      unresolved(context, input),
    ]);
    return { gates, report: { empty: false, runs, ...exam, objections: [...conflicts, ...objections] } };
  });
}
