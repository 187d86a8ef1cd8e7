import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { restartPauseMs } from '../../src/service/restarts.js';
import { launchdAgent, systemdUnit } from '../../src/service/units.js';
import { newUser } from '../support/service.js';
import { works } from '../support/tools.js';

const AWKWARD = `a b %h $HOME \${X} & <c> "d" 'e' \\n ; 中`;
const UNIT = { dir: `/homes/${AWKWARD}`, program: [`/node ${AWKWARD}/node`, `/opt/${AWKWARD}/autoresearch.js`] };
const onLinux = test.runIf(process.platform === 'linux');

onLinux('each home gets an enabled unit of its own, with no secret in it, until it is uninstalled', async () => {
  const user = newUser({
    AUTORESEARCH_SECRET: 'hush-key',
    TEMPORAL_ADDRESS: '127.0.0.1:1',
    TEMPORAL_API_KEY: 'hush-api',
  });
  const run = async (verb, more) => JSON.parse((await user.cli(['service', verb, '--json'], more)).stdout);
  const { file, advice } = await run('install', { GH_TOKEN: 'hush-token' });
  const saved = join(user.home().dir, 'service/boot.json');
  expect(readFileSync(saved, 'utf8')).not.toContain('hush-token');
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toContain('hush');
  expect(advice).toMatch(existsSync('/run/systemd/system') ? /will start/ : /systemd does not run.*service boot/s);

  const other = await run('install', { AUTORESEARCH_HOME: join(user.dir, 'other') });
  expect((await run('install')).file).toBe(file);
  const wants = join(user.dir, '.config/systemd/user/default.target.wants');
  const enabled = () => readdirSync(wants).map((name) => realpathSync(join(wants, name)));
  expect(enabled().sort()).toEqual([file, other.file].sort());

  expect([await run('uninstall'), await run('uninstall')]).toEqual([{ file }, { file: null }]);
  expect([enabled(), existsSync(file), existsSync(saved)]).toEqual([[other.file], false, false]);
  expect(await user.cli(['service', 'boot'])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('No service is installed'),
  });
  expect(user.processes()).toEqual([]);
});

test('a setting or a path that could not work at boot is refused, and nothing is written', async () => {
  const user = newUser();
  for (const [more, says] of [
    [{ AUTORESEARCH_IDLE_STOP: 'soon' }, 'not a duration'],
    [{ AUTORESEARCH_HOME: join(user.dir, 'two\nlines') }, 'control character'],
  ]) {
    const refused = await user.cli(['service', 'install'], more);
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining(says)]);
  }
  expect(readdirSync(user.dir).sort()).toEqual(['home', 'two\nlines']);
});

test.runIf(works('systemd-analyze --version'))('systemd finds no fault in the unit, and reads paths as text', () => {
  const { dir } = newUser();
  const file = join(dir, 'autoresearch.service');
  writeFileSync(file, systemdUnit(UNIT));
  const verify = (more) =>
    spawnSync('systemd-analyze', ['--user', '--man=no', 'verify', `./${basename(file)}`], {
      cwd: dirname(file),
      env: { PATH: process.env.PATH, HOME: dir, XDG_RUNTIME_DIR: dir, ...more },
      encoding: 'utf8',
    });
  expect(verify()).toMatchObject({ status: 0, stdout: '', stderr: '' });
  const parsed = verify({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout;
  expect(parsed).toContain(`Environment: AUTORESEARCH_HOME=${UNIT.dir}\n`);
  expect(parsed).toContain(`ConditionPathExists: ${UNIT.dir}/home.json untested\n`);
  expect(parsed).toContain('KillMode: process\n');
});

test.runIf(works('python3 -c "import plistlib"'))('a plist parser reads the paths back as they were', () => {
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  const parsed = execFileSync('python3', ['-c', read], { input: launchdAgent('label', UNIT), encoding: 'utf8' });
  expect(JSON.parse(parsed)).toMatchObject({
    Label: 'label',
    ProgramArguments: [...UNIT.program, 'service', 'boot'],
    EnvironmentVariables: { AUTORESEARCH_HOME: UNIT.dir },
    RunAtLoad: true,
    AbandonProcessGroup: true,
  });
});

test('what cannot start is tried every 15 s for ten minutes, and then every five minutes', () => {
  expect([1, 2, 4, 5, 40, 41, 5000].map(restartPauseMs)).toEqual([1000, 2000, 8000, 15_000, 15_000, 300_000, 300_000]);
});
