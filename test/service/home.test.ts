import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { databaseFile, markDatabaseInUse, prepareDatabase } from '../../src/service/database.js';
import { launch } from '../../src/service/detached.js';
import { idleLimitMs } from '../../src/service/idle.js';
import { explainWriteFailure, openHome } from '../../src/system/home.js';
import { withLock } from '../../src/system/lock.js';
import { eventually, newUser } from '../support/service.js';

test('a home is private and keeps its key and names, which no other home shares', () => {
  const { env } = newUser();
  mkdirSync(env.AUTORESEARCH_HOME, { mode: 0o755 });
  const home = openHome(env);
  expect(statSync(home.dir).mode & 0o777).toBe(0o700);
  expect(openHome(env)).toEqual(home);
  expect(openHome({ ...env, AUTORESEARCH_SECRET: 'shared' })).toEqual({ ...home, key: 'shared' });
  const other = openHome({ HOME: env.HOME });
  expect(other.dir).toContain(env.HOME);
  for (const name of ['dir', 'key', 'host', 'taskQueue']) expect(other[name]).not.toBe(home[name]);
});

test('a newer, damaged, unwritable or full home is refused with the fix', () => {
  const { env } = newUser();
  const file = join(openHome(env).dir, 'home.json');
  writeFileSync(file, '{"format":2}');
  expect(() => openHome(env)).toThrow(/newer autoresearch.*Upgrade/);
  writeFileSync(file, '{');
  expect(() => openHome(env)).toThrow(/is damaged.*Restore/);
  expect(() => openHome({ AUTORESEARCH_HOME: join(file, 'under') })).toThrow(/Cannot write.*AUTORESEARCH_HOME/);
  expect(explainWriteFailure(Object.assign(new Error(), { code: 'ENOSPC' }), '/home').message).toMatch(/is full.*Free/);
});

test('the database is backed up before a newer server opens it, and kept from an older one', () => {
  const home = newUser().home();
  const openWith = (version) => prepareDatabase(home, { path: 'temporal', version }, () => {});
  const backups = () => readdirSync(home.dir).filter((name) => name.endsWith('.backup'));
  openWith('1.31.0');
  writeFileSync(databaseFile(home), 'SQLite format 3\0');
  writeFileSync(`${databaseFile(home)}-wal`, 'latest runs');
  markDatabaseInUse(home);

  openWith('1.31.0');
  expect(backups()).toEqual([]);
  openWith('1.32.0');
  expect(backups().map((name) => readFileSync(join(home.dir, name, 'temporal.db-wal'), 'utf8'))).toEqual([
    'latest runs',
  ]);
  expect(() => openWith('1.31.0')).toThrow('last opened by Temporal server 1.32.0');
});

test('the lock admits one at a time, waits for a living holder and not for a dead one', async () => {
  const { dir, env } = newUser();
  const lock = join(dir, 'lock');
  const module = new URL('../../dist/system/lock.js', import.meta.url).href;
  const hold = `const { withLock } = await import(${JSON.stringify(module)});
    await withLock(process.argv[1], () => new Promise(() => setInterval(() => console.log('held'), 20)));`;
  const holder = execa(process.execPath, ['--input-type=module', '-e', hold, lock], {
    env,
    extendEnv: false,
    reject: false,
  });
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  await expect(withLock(lock, async () => {}, 100)).rejects.toThrow(`Process ${holder.pid}`);
  holder.kill('SIGKILL');

  let count = 0;
  const increment = async () => {
    count = await sleep(5, count + 1);
  };
  await Promise.all(Array.from({ length: 8 }, () => withLock(lock, increment)));
  expect(count).toBe(8);
});

test('a process that could not be recorded never runs', async () => {
  const { dir, env, processes } = newUser();
  const touching = (name) => ({ command: ['touch', join(dir, name)], env, log: join(dir, 'log') });
  const failure = () => {
    throw new Error('no room for the record');
  };
  await expect(launch(touching('unrecorded'), failure)).rejects.toThrow('no room');
  await launch(touching('recorded'), (id) => id);
  await eventually(processes).toEqual([]);
  expect([existsSync(join(dir, 'unrecorded')), existsSync(join(dir, 'recorded'))]).toEqual([false, true]);
});

test('the idle limit is half an hour, a duration with a unit, or never', () => {
  const limit = (text) => idleLimitMs({ AUTORESEARCH_IDLE_STOP: text });
  expect(['', '90s', 'never'].map(limit)).toEqual([1_800_000, 90_000, Infinity]);
  for (const text of ['30', 'soon', '-5m', '0s']) expect(() => limit(text)).toThrow('AUTORESEARCH_IDLE_STOP');
});
