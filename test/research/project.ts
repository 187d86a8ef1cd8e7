import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadResearch, type ResearchFlags } from '../../src/config/research/index.js';
import { UserError } from '../../src/domain/problems.js';

export function folder(files: Record<string, string | Buffer> = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'research-')));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

export function load(projectDir: string, flags: ResearchFlags = {}, file?: string, cwd = projectDir) {
  return loadResearch({ projectDir, cwd, file, flags });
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
