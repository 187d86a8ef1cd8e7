import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { adapterOf } from '../../src/adapters/agents/registry.js';
import { listProcesses, signal, withVariable } from '../../src/system/processes.js';
import { BIN, configureClis, serveModel } from './model.js';

const RECORDINGS = join(import.meta.dirname, '../fixtures/agents');

function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** Runs the CLI as a job would. `stopWhen` sees its output so far, and stands in for the idle timeout. */
async function runCli(adapter, call, stopWhen) {
  const { argv, env, files } = adapter.invoke(call);
  writeFiles(call.scratchDir, files ?? {});
  const child = spawn(argv[0], argv.slice(1), { cwd: call.dir, env: { ...call.env, ...env } });
  const endAll = () => {
    for (const entry of withVariable(listProcesses(), `HOME=${call.env.HOME}`)) signal(entry, 'SIGKILL');
  };
  onTestFinished(endAll);
  const lines = [];
  const exit = { code: null, stopped: null, stderrTail: '' };
  const check = () => {
    if (!stopWhen?.test(lines.join('\n') + exit.stderrTail)) return;
    exit.stopped = 'idle';
    endAll();
  };
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(line) && check());
  child.stderr.on('data', (chunk) => {
    exit.stderrTail += chunk;
    check();
  });
  child.stdin.end('Do the task.');
  [exit.code] = await once(child, 'close');
  return { lines, exit };
}

/** Keeps what the CLI printed for the unit tests, without this machine's paths or the CLI's long list of features. */
function record(name, { lines, exit }, root) {
  const kept = lines.filter((line) => !line.includes('"subtype":"init"'));
  const text = [JSON.stringify(exit), ...kept, ''].join('\n');
  writeFiles(RECORDINGS, {
    [`${name}.jsonl`]: text.replaceAll(root.slice(1), 'sandbox').replaceAll(root.replaceAll('/', '-'), '-sandbox'),
  });
}

export function newRoot() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'agents-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  return root;
}

/** Ends the run and the sandbox's service when the test ends, before its root is removed. */
export function stopAfterTest(box, run) {
  onTestFinished(async () => {
    await box.cli(['abort', run]);
    await box.cli(['service', 'stop']);
  });
}

/** A checkout that holds `files`, and a real CLI to call in it. The user's Codex trusts that folder. */
export async function workplace(kind, { files = {}, headers = {} } = {}) {
  const root = newRoot();
  const [dir, attachmentsDir, scratchDir] = ['work', 'attached', 'scratch'].map((name) => join(root, name));
  let script = [];
  let requests = [];
  const url = await serveModel((request) => script[Math.min(requests.push(request), script.length) - 1], headers);
  const env = configureClis(join(root, 'home'), url, dir);
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  writeFiles(dir, { 'README.md': 'original\n', ...files });
  writeFiles(attachmentsDir, { 'change.diff': 'the attached words\n' });
  git(dir, 'init');
  git(dir, 'add', '-A');
  git(dir, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Start');
  const adapter = adapterOf(kind);
  const base = { command: [join(BIN, kind)], access: 'edit', model: null, resume: null, schema: null, budgetUsd: null };
  const paths = { dir, attachmentsDir, scratchDir, promptFile: join(scratchDir, 'prompt.md') };
  return {
    ...paths,
    env,
    changed: () =>
      git(dir, 'status', '--porcelain', '-uall', '--ignored')
        .split('\n')
        .filter(Boolean)
        .map((line) => line.slice(3)),
    /** The model gives `replies` in turn, and repeats the last. */
    async call(replies, { stopWhen, recordAs, ...options } = {}) {
      [script, requests] = [replies, []];
      const call = { ...base, ...paths, env, ...options };
      const output = await runCli(adapter, call, stopWhen);
      if (recordAs && process.env.RECORD) record(`${kind}/${recordAs}`, output, root);
      const reader = adapter.read(call);
      for (const line of output.lines) reader.line(line);
      return { reply: reader.finish(output.exit), requests, ...output };
    },
  };
}
