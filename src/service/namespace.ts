import { type Connection, isGrpcServiceError } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { ATTRIBUTES } from '../domain/run/protocol.js';
import { waitUntil } from '../system/wait.js';

const TYPE_NAME = { KEYWORD: 'Keyword', DOUBLE: 'Double' } as const;
export const SEARCH_ATTRIBUTES = Object.fromEntries(
  Object.values(ATTRIBUTES).map(({ name, type }) => [name, TYPE_NAME[type]]),
);

const INDEXED_VALUE_TYPE = { Keyword: 2, Double: 4 };
const RETENTION_SECONDS = 90 * 24 * 60 * 60;
const GRPC_INVALID_ARGUMENT = 3;

/** A query proves that the attributes can be used, and needs none of the rights that listing them does. */
async function canSearch(connection: Connection, namespace: string): Promise<boolean> {
  const terms = Object.entries(SEARCH_ATTRIBUTES).map(([name, type]) => `${name} = ${type === 'Double' ? 0.5 : "'-'"}`);
  try {
    await connection.workflowService.listWorkflowExecutions({ namespace, query: terms.join(' AND '), pageSize: 1 });
    return true;
  } catch (error) {
    if (isGrpcServiceError(error) && error.code === GRPC_INVALID_ARGUMENT) return false;
    throw error;
  }
}

/** Registers those that are missing. False when the cluster does not allow it. */
export async function ensureSearchAttributes(connection: Connection, namespace: string): Promise<boolean> {
  const { operatorService } = connection;
  const known = await operatorService.listSearchAttributes({ namespace }).catch(() => null);
  if (!known) return canSearch(connection, namespace);

  const wanted = Object.entries(SEARCH_ATTRIBUTES).map(([name, type]) => [name, INDEXED_VALUE_TYPE[type]] as const);
  const missing = wanted.filter(([name, type]) => known.customAttributes[name] !== type);
  if (missing.length === 0) return true;
  if (missing.some(([name]) => name in known.customAttributes)) return false;
  try {
    await operatorService.addSearchAttributes({ namespace, searchAttributes: Object.fromEntries(missing) });
  } catch {
    return false;
  }
  // The server's caches learn of them a moment later.
  return waitUntil(() => canSearch(connection, namespace), 12_000);
}

/** Raises the retention to 90 days, and leaves a longer one alone. */
export async function ensureRetention(connection: Connection, namespace: string): Promise<void> {
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= RETENTION_SECONDS) return;
  const workflowExecutionRetentionTtl = msToTs(RETENTION_SECONDS * 1000);
  await connection.workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl } });
}
