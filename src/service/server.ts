import { messageOf, UserError } from '../domain/text/problems.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { readIfPresent } from '../system/files.js';
import type { Home } from '../system/home.js';
import { freePort, isListening, LOOPBACK } from '../system/ports.js';
import { isAlive, listProcesses, withVariable } from '../system/processes.js';
import { waitUntil } from '../system/wait.js';
import type { Binary, Progress } from './binary.js';
import { damagedDatabase, databaseFile, markDatabaseInUse, prepareDatabase } from './database.js';
import { launch, minimalEnvironment, StartFailure, stopProcess } from './detached.js';
import { embeddedConnection, embeddedEndpoint } from './endpoint.js';
import { logPath } from './log.js';
import { ensureRetention, ensureSearchAttributes, SEARCH_ATTRIBUTES } from './namespace.js';
import { record, recorded, type ServerRecord } from './records.js';

const START_TIMEOUT_MS = 60_000;
const DAMAGE = /database disk image is malformed|file is not a database|malformed database schema|no such table/;
const DISK_FULL = /database or disk is full|no space left on device|disk I\/O error/;

const DYNAMIC_CONFIG = {
  // By default the queues are read so seldom that a step takes 100 ms and a short timer a second.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxTimeShift': '10ms',
  // An activity goes straight back to the worker that scheduled it.
  'system.enableActivityEagerExecution': true,
  'frontend.enableServerVersionCheck': false,
  'limit.memoSize.warn': 256 * 1024,
};

function commandFor(home: Home, binary: string, port: number, uiPort: number): string[] {
  return [
    ...[binary, 'server', 'start-dev', '--disable-config-file', '--disable-config-env'],
    ...['--ip', LOOPBACK, '--port', String(port), '--ui-port', String(uiPort)],
    ...['--db-filename', databaseFile(home), '--sqlite-pragma', 'journal_mode=WAL'],
    ...Object.entries(SEARCH_ATTRIBUTES).flatMap(([name, type]) => ['--search-attribute', `${name}=${type}`]),
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
}

const MARK = 'AUTORESEARCH_SERVER_OF';
const markOf = ({ dir, host }: Pick<Home, 'dir' | 'host'>) => digest(`${host} ${dir}`);

/** For a home that has been deleted, and the server's record with it. */
export async function stopServerOf(home: Pick<Home, 'dir' | 'host'>): Promise<void> {
  await Promise.all(withVariable(listProcesses(), `${MARK}=${markOf(home)}`).map(stopProcess));
}

/** Starts the server, on its last ports if they are free. The caller holds the lock, and has seen no server alive. */
export async function launchServer(
  home: Home,
  env: Environment,
  binary: Binary,
  onProgress: Progress,
): Promise<ServerRecord> {
  prepareDatabase(home, binary, onProgress);
  const last = recorded(home, 'server');
  const port = await freePort(last?.port);
  const uiPort = await freePort(last?.uiPort, port);
  const command = commandFor(home, binary.path, port, uiPort);
  const quiet = { ...minimalEnvironment(env), TEMPORAL_VERSION_CHECK_DISABLED: '1', [MARK]: markOf(home) };
  return launch({ command, env: quiet, log: logPath(home, 'server') }, (id) => {
    const server = { ...id, binary: binary.path, port, uiPort, ready: false };
    record(home, 'server', server);
    return server;
  });
}

function inLog(home: Home, pattern: RegExp): string | undefined {
  return readIfPresent(logPath(home, 'server'))?.match(pattern)?.[0];
}

function explainFailure(home: Home, error: unknown): UserError {
  const damage = inLog(home, DAMAGE) ?? messageOf(error).match(DAMAGE)?.[0];
  if (damage) return damagedDatabase(home, damage);
  const full = inLog(home, DISK_FULL);
  if (!full) return new StartFailure('Temporal server', logPath(home, 'server'), messageOf(error));
  return new UserError({
    cause: `The Temporal server cannot write its database (${full}).`,
    fix: `Free some space on the disk that holds ${home.dir} and try again.`,
  });
}

async function prepareNamespace(server: ServerRecord, isLost: () => boolean): Promise<void> {
  // The Web UI opens last, when the server behind it answers.
  const listening = async () => isLost() || ((await isListening(server.port)) && isListening(server.uiPort));
  if (!(await waitUntil(listening, START_TIMEOUT_MS)) || isLost()) throw new Error('it never answered.');

  const endpoint = embeddedEndpoint(server);
  const { namespace } = endpoint;
  const connection = embeddedConnection(endpoint, () => !isLost());
  const lost = new AbortController();
  const watch = setInterval(() => isLost() && lost.abort(), 100);
  try {
    await connection.withAbortSignal(lost.signal, () =>
      connection.withDeadline(Date.now() + START_TIMEOUT_MS, async () => {
        await ensureRetention(connection, namespace);
        if (!(await ensureSearchAttributes(connection, namespace)))
          throw new Error('it refused the search attributes.');
      }),
    );
  } finally {
    clearInterval(watch);
    await connection.close();
  }
}

/** Waits for a launched server and sets it up, whoever launched it. One that fails is not left running. */
export async function readyServer(home: Home, server: ServerRecord): Promise<ServerRecord> {
  if (server.ready) return server;
  try {
    await prepareNamespace(server, () => !isAlive(server) || inLog(home, DAMAGE) !== undefined);
  } catch (error) {
    await stopProcess(server);
    throw explainFailure(home, error);
  }
  markDatabaseInUse(home);
  const ready = { ...server, ready: true };
  record(home, 'server', ready);
  return ready;
}
