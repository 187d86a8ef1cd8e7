import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { openSandbox } from '../../src/adapters/sandbox/index.js';
import { HAPPY, ISSUE, PROJECT } from './scenario.js';

export const BIN = fileURLToPath(new URL('../../bin/autoresearch.js', import.meta.url));
export const AGENT = fileURLToPath(new URL('./agent.mjs', import.meta.url));

/** Runs have the default sandbox where one can start. `npm test` needs none. */
export const CAN_CONFINE = await openSandbox({ PATH: process.env.PATH }).then(Boolean, () => false);

export const ISSUE_FILE = '.autoresearch/issues/issue-010-sub.md';

/**
 * A git project with issue 10 and scripted agents a, b and c, for a user with an empty HOME and no keys.
 * Sandboxes share one service unless `env` names another home; `root` defaults to the test run's folder.
 */
export function sandbox(options = {}) {
  const { script = HAPPY, files = PROJECT, issue = ISSUE, config = {}, agents = ['a', 'b', 'c'] } = options;
  const shared = options.root ?? process.env.AUTORESEARCH_TEST_ROOT;
  const folder = realpathSync(mkdtempSync(join(shared, 'case-')));
  const dir = join(folder, 'calc');
  const env = {
    PATH: process.env.PATH,
    HOME: shared,
    AUTORESEARCH_HOME: join(shared, 'home'),
    AUTORESEARCH_TEMPORAL_BIN: process.env.AUTORESEARCH_TEMPORAL_BIN,
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    ...options.env,
  };
  const write = (contents) => {
    for (const [path, text] of Object.entries(contents)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }
  };
  const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const cli = (args, more = {}) =>
    execa(options.bin ?? BIN, args, {
      // The project may have been moved.
      cwd: existsSync(dir) ? dir : folder,
      env: { ...env, ...more },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });
  const box = {
    dir,
    /** Outside the project; `$SCRIPT_DIR` in an action's `sh`. */
    folder,
    env,
    git,
    write,
    cli,
    read: (path) => readFileSync(join(dir, path), 'utf8'),
    commit(contents, message = 'chore: by a person') {
      write(contents);
      git('add', '--', ...Object.keys(contents));
      git('commit', '-qm', message);
    },
    script: (actions) => writeFileSync(join(folder, 'script.json'), JSON.stringify(actions)),
    /** Lets an action with `waitFor: name` go on. */
    release: (name) => writeFileSync(join(folder, name), ''),
    configure(more) {
      const customAgents = Object.fromEntries(
        agents.map((name) => [name, { command: [process.execPath, AGENT, name, folder] }]),
      );
      const timeouts = { retry: '10ms', rateLimit: '200ms', ...more.timeouts };
      const gates = { test: 'for file in test/*.js; do node $file || exit 1; done' };
      const confinement = CAN_CONFINE ? {} : { sandbox: 'off' };
      const seats = agents.length > 0 ? { agents, customAgents } : {};
      write({
        '.autoresearch/config.yaml': JSON.stringify({ ...confinement, ...seats, gates, ...more, timeouts }),
      });
    },
    /** The JSON that a command prints, with its exit code and progress. */
    async json(args, more = {}) {
      const { stdout, stderr, exitCode } = await cli([...args, '--json'], more);
      if (!stdout) throw new Error(`autoresearch ${args.join(' ')} exited with ${exitCode}:\n${stderr}`);
      return { ...JSON.parse(stdout), exitCode, stderr };
    },
    start: (...args) => box.json(['start', '10', ...args]),
    calls() {
      const log = join(folder, 'calls.jsonl');
      const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line));
    },
    /** The calls as "agent role". */
    turns: () => box.calls().map(({ agent, role }) => `${agent} ${role}`),
    delivered: (path, branch = 'autoresearch/issue-010') => git('show', `${branch}:${path}`),
    rows: () =>
      box
        .read('.autoresearch/results.tsv')
        .trimEnd()
        .split('\n')
        .map((row) => row.split('\t')),
  };
  mkdirSync(dir);
  git('init', '-qb', 'main');
  if (Object.keys(files).length > 0) box.commit(files, 'chore: start');
  if (issue !== null) write({ [ISSUE_FILE]: issue });
  box.configure(config);
  box.script(script);
  return box;
}
