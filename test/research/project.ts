import { UserError } from '../../src/domain/text/problems.js';
import { loadResearch, type ResearchFlags } from '../../src/research/index.js';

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
