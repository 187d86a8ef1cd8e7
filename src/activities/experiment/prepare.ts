import { commitTree, identityOf } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { commitEdits } from '../../adapters/git/overlay.js';
import { experimentBranches, type Lab, type Lesson } from '../../domain/experiment/lab.js';
import { evaluatorMatcher } from '../../domain/experiment/scope.js';
import type { Proposal } from '../../domain/experiment/trial.js';
import { globMatcher } from '../../domain/text/globs.js';
import { UserError } from '../../domain/text/problems.js';
import { clip } from '../../domain/text/text.js';
import { logsOf } from '../../runs/hidden.js';
import { digest } from '../../system/digest.js';
import { type Prepared, prepareWorkspace, type Start } from '../workspace/prepare.js';
import { type ExperimentContext, logOf, manifestOf } from './context.js';
import { surroundingsOf } from './surroundings.js';

export interface ExperimentStart extends Start {
  head: string;
  fingerprint: string;
  /** The tip of the best branch, with the same tree as `commit`. */
  bestCommit: string;
  /** The way of scoring has changed since the run that this one continues. */
  rescored: boolean;
  /** The end of an existing results file. */
  earlier: Lesson[];
  /** What the run that this one continues had paid for and not judged, as far as git still has it. */
  pending?: Proposal[];
}

const EARLIER_ROWS = 8;

/** Brings the owner's newer files onto the branch, since the evaluator may use any of them. Agents never touch those. */
async function withOwnersFiles(context: ExperimentContext, tip: string, from: string, head: string): Promise<string> {
  const { repository, request, folder } = context;
  const isEvaluator = evaluatorMatcher(request.research, manifestOf(context));
  const isAllowed = globMatcher(request.research.allowed);
  const logs = [request.research.file, ...logsOf(request.research)];
  const isOwners = (path: string) => !logs.includes(path) && (isEvaluator(path) || !isAllowed(path));
  const changes = (await changedFiles(repository, from, head)).filter(({ path }) => isOwners(path));
  if (changes.length === 0) return tip;
  const edits = changes.map(({ path, after }) => ({ path, ...after }));
  const details = { message: "chore: take in the owner's files", by: await identityOf(repository), at: Date.now() };
  return (await commitEdits(repository, tip, edits, { ...details, scratchDir: folder.dir })).commit;
}

async function goOn(context: ExperimentContext, lab: Lab, tip: string, head: string) {
  const { repository, request } = context;
  const commit = await withOwnersFiles(context, tip, lab.head, head);
  const changed = (await changedFiles(repository, lab.tip, commit)).map(({ path }) => path);
  if (changed.length === 0) return { commit, bestCommit: lab.bestCommit, rescored: false };
  const taken = {
    tree: await repository.treeOf(commit),
    parents: [lab.bestCommit],
    message: "chore: take in the owner's changes",
  };
  const bestCommit = await commitTree(repository, { ...taken, by: await identityOf(repository), at: Date.now() });
  return { commit, bestCommit, rescored: changed.some(evaluatorMatcher(request.research, manifestOf(context))) };
}

async function findStart(context: ExperimentContext): Promise<ExperimentStart> {
  const { repository, request } = context;
  const { research, resume } = request;
  const branches = experimentBranches(request);
  const head = await repository.commitOf(request.settings.targetBranch ?? 'HEAD');
  if (!head)
    throw new UserError({ cause: 'There is no commit to measure.', fix: 'Commit the files and the evaluator first.' });
  const scoring = [research.scorer, research.holdout, research.metric.name, research.metric.direction];
  const fingerprint = digest(JSON.stringify(scoring));
  const rows = (await logOf(context).earlierRows()).slice(-EARLIER_ROWS);
  const earlier = rows.map(({ iteration, metric, status, description }) => ({
    iteration,
    metric,
    status,
    description: clip(description, 200),
    notes: 'an earlier run',
  }));
  const [tip, bestTip] = await Promise.all(
    [branches.all, branches.best].map((name) => repository.commitOf(`refs/heads/${name}`)),
  );

  const start = { branch: branches.all, head, fingerprint, earlier };
  if (!resume?.lab) {
    const commit = (resume && bestTip) || head;
    return { ...start, base: commit, commit, bestCommit: commit, rescored: false };
  }
  const next = await goOn(context, resume.lab, tip ?? resume.lab.tip, head);
  const { pending } = resume.lab;
  const commits = await Promise.all(pending.map(({ trial }) => repository.commitOf(trial.commit)));
  return {
    ...start,
    ...next,
    pending: pending.filter((_, index) => commits[index]),
    base: next.commit,
    rescored: next.rescored || fingerprint !== resume.lab.fingerprint,
  };
}

export async function prepareExperiment(context: ExperimentContext, step: string): Promise<Prepared<ExperimentStart>> {
  const prepared = await prepareWorkspace(context, step, () => findStart(context));
  await surroundingsOf(context);
  return prepared;
}
