import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder with these files, removed when the test ends. */
export function folderWith(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-files-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

export function summaryWith(changes = {}) {
  return {
    run: 'shop-issue-008',
    key: 'run-1',
    issue: '8',
    title: 'Add login',
    status: 'completed',
    reason: null,
    branch: 'autoresearch/issue-008',
    commit: 'abc123',
    score: 88,
    rounds: 4,
    agentCalls: 6,
    tokens: null,
    costUsd: null,
    changeUrl: null,
    agents: ['claude', 'codex'],
    gates: 'green',
    notes: [],
    left: [],
    proof: [],
    provenTests: 0,
    decisions: [],
    findings: [],
    next: null,
    doubts: [],
    probes: [],
    flows: [],
    pictures: [],
    endedAt: '2026-03-01T10:00:00.000Z',
    ...changes,
  };
}
