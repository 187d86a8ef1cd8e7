import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../src/domain/text/problems.js';
import { loadResearch, type ResearchFlags } from '../../src/research/index.js';

export function load(projectDir: string, flags: ResearchFlags = {}, file?: string, cwd = projectDir) {
  const files = readdirSync(projectDir, { recursive: true, encoding: 'utf8' }).filter(
    (path) => !path.startsWith('.git/'),
  );
  const stats = files
    .map((path) => [path, statSync(join(projectDir, path))] as const)
    .filter(([, stat]) => stat.isFile());
  const tracked = new Map(stats.map(([path, { mode }]) => [path, (mode & 0o100) !== 0]));
  return loadResearch({ projectDir, cwd, file, flags, tracked });
}

export function causesOf(attempt: () => unknown): string[] {
  try {
    attempt();
  } catch (error) {
    if (error instanceof UserError) return error.problems.map(({ cause }) => cause);
    throw error;
  }
  return [];
}
