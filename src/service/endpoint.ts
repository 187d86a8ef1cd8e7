import { resolve } from 'node:path';
import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { messageOf, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { LOOPBACK } from '../system/ports.js';
import type { ServerRecord } from './records.js';
import { Seal } from './seal.js';

/** A page of history is limited by its count of events, so it can pass gRPC's usual 4 MB. */
const LARGE_PAGES = { 'grpc.max_receive_message_length': 128 * 1024 * 1024 };

/** A Temporal server to connect to. */
export interface Endpoint {
  options: Pick<NativeConnectionOptions, 'tls' | 'apiKey' | 'metadata'> & { address: string };
  namespace: string;
  uiUrl: string | null;
}

const STANDARD = /^TEMPORAL_(ADDRESS|NAMESPACE|API_KEY|PROFILE|CONFIG_FILE|TLS|TLS_\w+|GRPC_META_\w+)$/;

const LOCAL_CHANNEL = {
  // The embedded server is back within a second or two of a crash, sooner than gRPC would look for it.
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 500,
  'grpc.enable_http_proxy': 0,
};

const UNAVAILABLE = 14;

/** A call that finds no server is sent again for about half a minute, unless `onOutage` returns false. */
export function embeddedConnection({ options }: Endpoint, onOutage = () => true): Connection {
  const usual = defaultGrpcRetryOptions({ maxAttempts: 60, maxIntervalMs: () => 500 });
  const retry = makeGrpcRetryInterceptor({
    ...usual,
    retryableDecider(attempt, status) {
      if (status.code === UNAVAILABLE && !onOutage()) return false;
      return usual.retryableDecider(attempt, status);
    },
  });
  return Connection.lazy({ ...options, channelArgs: { ...LOCAL_CHANNEL, ...LARGE_PAGES }, interceptors: [retry] });
}

/** `cluster` is the connection to an outside cluster, or null for the embedded server. */
export function clientFor(
  home: Home,
  endpoint: Endpoint,
  cluster: Connection | null,
  onOutage?: () => boolean,
): Client {
  const connection = cluster ?? embeddedConnection(endpoint, onOutage);
  return new Client({ connection, namespace: endpoint.namespace, dataConverter: { payloadCodecs: [new Seal(home)] } });
}

export function embeddedEndpoint({ port, uiPort }: ServerRecord): Endpoint {
  return { options: { address: `${LOOPBACK}:${port}` }, namespace: 'default', uiUrl: `http://${LOOPBACK}:${uiPort}` };
}

/** Temporal's standard variables, with paths made absolute for a worker that runs elsewhere. */
export function clusterVariables(env: Environment): Environment {
  const set = Object.entries(env).filter(([name, value]) => value && STANDARD.test(name));
  return Object.fromEntries(set.map(([name, value]) => [name, /_(PATH|FILE)$/.test(name) ? resolve(value) : value]));
}

/** The cluster that the environment selects. A config file alone selects none: it may be there for other work. */
export async function outsideEndpoint(env: Environment): Promise<Endpoint | null> {
  const variables = clusterVariables(env);
  const names = Object.keys(variables).join(', ');
  if (!names) return null;
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const others = Object.entries(env).filter(([name]) => !STANDARD.test(name));
  try {
    const overrideEnvVars = { ...Object.fromEntries(others), ...variables };
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({ overrideEnvVars });
    const { address, tls, apiKey, metadata } = connectionOptions;
    if (!address) throw new Error('no address is given');
    const uiUrl = env.AUTORESEARCH_UI_URL?.replace(/\/+$/, '') || null;
    return { options: { address, tls, apiKey, metadata }, namespace, uiUrl };
  } catch (error) {
    throw new UserError({
      cause: `The Temporal cluster selected by ${names} cannot be used: ${messageOf(error)}.`,
      fix: `Set TEMPORAL_ADDRESS and the rest to match your cluster, or unset ${names} to use the embedded server.`,
    });
  }
}

/** Connects to an outside cluster, and makes sure that it lets us into the namespace. */
export async function connectToCluster({ options, namespace }: Endpoint): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    connection = await Connection.connect({ ...options, channelArgs: LARGE_PAGES, connectTimeout: '5s' });
    await connection.workflowService.describeNamespace({ namespace });
    return connection;
  } catch (error) {
    await connection?.close();
    throw new UserError({
      cause: `Cannot use namespace ${namespace} of the Temporal cluster at ${options.address} (${messageOf(error)}).`,
      fix: 'Check that it is up and that the TEMPORAL_ variables match it, or unset them to use the embedded server.',
    });
  }
}
