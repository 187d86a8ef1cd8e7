// A night's work under `watch` on a real Gitea. After the first command, only files and Gitea are read until it is done.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasGitea, startGitea } from '../test/adapters/platforms/gitea/server.js';
import { seeded } from '../test/support/chaos.js';
import { kill, serviceFor } from '../test/support/own-service.js';
import { onGitea, project } from '../test/workflows/train/forges.js';
import { report, residentMb, withContext } from './measure.js';
import { faultsIn, isRed, nightIssues } from './night-issues.js';

const ISSUES = Number(process.env.BENCH_NIGHT ?? 100);
const SEED = Number(process.env.BENCH_SEED ?? 1);
const CI_MS = 10_000;
const STALLED_MS = 5 * 60_000;
const TARGETS = [['worker'], ['server'], ['worker', 'server']];
/** A kill resets memory, so none falls while these shares of the issues are merged. Its first and last parts are compared. */
const CALM = { from: 0.3, warm: 0.4, early: 0.55, late: 0.7, to: 0.85 };

/** Reads each open issue's comments, and replies to questions. Gives the issues that have not yet ended as they must. */
async function tend(api, issues, replied: Set<number>) {
  const left = [];
  for (const issue of issues) {
    const { id, reply, says } = issue;
    if ((await api(`GET issues/${id}`)).state === 'closed') continue;
    const comments = reply || says ? await api(`GET issues/${id}/comments`) : [];
    const ours = comments.flatMap(({ user, body }) => (user.login === 'runner' ? body : [])).join('\n');
    if (reply && !replied.has(id) && ours.includes('line break')) {
      await api(`POST issues/${id}/comments`, { body: 'Yes, it should.' }, reply);
      replied.add(id);
    }
    if (!says?.test(ours)) left.push(issue);
  }
  return left;
}

async function sitUp(service, { api, ci, box }, issues) {
  const [random, replied, samples] = [seeded(SEED), new Set<number>(), []];
  const nextKill = () => Date.now() + 10_000 + random(30_000);
  let [left, kills, killAt, progress] = [issues, 0, nextKill(), { mark: '', at: 0 }];
  // The watch is the one run that stays open.
  while (left.length > 0 || service.openRuns() > 1) {
    await sleep(3000);
    left = await tend(api, left, replied);
    const share = ci.landed().length / ISSUES;
    const mark = `${share} ${box.calls().length}`;
    if (mark !== progress.mark) progress = { mark, at: Date.now() };
    if (Date.now() - progress.at > STALLED_MS) break;
    const [worker, server] = ['worker', 'server'].map(service.living);
    if (!worker || !server) continue;
    samples.push({ share, worker: residentMb(worker.pid), server: residentMb(server.pid) });
    if (Date.now() < killAt || (share >= CALM.from && share < CALM.to)) continue;
    const victims = TARGETS[random(TARGETS.length)].map(service.living);
    await kill(...victims);
    [kills, killAt] = [kills + victims.length, nextKill()];
  }
  return { left, kills, samples };
}

function reportMemory(samples) {
  for (const name of ['worker', 'server']) {
    const peak = (from, to) =>
      Math.max(...samples.flatMap((each) => (each.share >= from && each.share < to ? each[name] : [])));
    const [early, late] = [peak(CALM.warm, CALM.early), peak(CALM.late, CALM.to)];
    report(`the ${name}'s peak memory`, peak(0, 2), 'MB');
    report(`the ${name}'s, late in the calm over early in it`, late / early, 'x', { atMost: 1.2 });
  }
}

function reportNone(name: string, found: string[]) {
  report(name, found.length, '', { atMost: 0 });
  for (const each of found) console.log(`    ${each}`);
}

function reportWork({ box, ci, untried }, issues, left) {
  const calls = box.calls();
  const turns = calls.map(({ issue, role, round, cwd }) => `issue ${issue}, ${role} in round ${round} at ${cwd}`);
  const callsOf = (id) => calls.filter(({ issue }) => issue === String(id)).length;
  const landed = ci.landed();
  const merges = (id) => landed.filter(({ subject }) => new RegExp(`part ${id}\\b`, 'i').test(subject)).length;
  report('merged', landed.length, 'issues');
  report('agent calls', calls.length, '');
  reportNone(
    'bad trees that landed',
    landed.flatMap(({ tree, subject }) => faultsIn(ci.git, tree).map((fault) => `${subject}: ${fault}`)),
  );
  reportNone('trees that landed without passing gates and CI', untried());
  reportNone(
    'calls paid twice',
    turns.filter((turn, at) => turns.indexOf(turn) !== at),
  );
  const named = (found, tell) => found.map(({ id, kind }) => `${id} (${kind})${tell ? `: ${tell(id)}` : ''}`);
  reportNone(
    'issues with more or fewer calls than they need',
    named(
      issues.filter(({ id, calls }) => calls && !calls.includes(callsOf(id))),
      callsOf,
    ),
  );
  reportNone(
    'issues merged that must not be, or not merged once',
    named(
      issues.filter(({ id, says }) => merges(id) !== (says ? 0 : 1)),
      merges,
    ),
  );
  reportNone('issues neither closed nor told why not', named(left));
}

export default async function night() {
  if (!hasGitea) throw new Error('This benchmark needs gitea on the PATH.');
  console.log(`A night: ${ISSUES} issues under watch on Gitea, CI of ${CI_MS / 1000} s, random kills (seed ${SEED})`);
  await withContext(async (context) => {
    const gitea = await startGitea();
    context.onTestFinished(gitea.stop);
    const service = serviceFor(context);
    const { issues, script } = nightIssues(ISSUES);
    const config = { timeouts: { ciPoll: '1m' } };
    const world = await project(onGitea(gitea), context, 0, {
      root: service.root,
      script,
      config,
      gate: 'node --test',
    });
    const { api, box, ci, file } = world;
    Object.assign(ci, { isDue: (job) => performance.now() - job.startedAt >= CI_MS, passes: (job) => !isRed(job) });
    const label = await api('POST labels', { name: 'ready', color: '#ffffff' });
    for (const { id, body } of issues) await file(id, body, { labels: [label.id] });

    const since = Date.now();
    await box.json(['watch', '--label', 'ready', '--every', '5s', '--detach']);
    const { left, kills, samples } = await sitUp(service, world, issues);
    report('wall time', (Date.now() - since) / 60_000, 'min');
    report('workers and servers killed', kills, '');
    reportWork(world, issues, left);
    reportMemory(samples);
  });
}
