import * as z from 'zod';
import { globMatcher } from './protected.js';
import { simpleCommands } from './shell.js';

const table = z.record(z.string(), z.unknown()).catch({});
const LAUNCHER = /^(npm|pnpm|yarn|bun|npm-run-all2?|run-[sp]|concurrently|turbo|lerna|nx|--run)$/;

export function parseManifest(text: string | null): Record<string, unknown> {
  try {
    return table.parse(JSON.parse((text ?? '').replace(/^\uFEFF/, '')));
  } catch {
    return {};
  }
}

/** What `npm init` writes, which fails and tests nothing. */
function isPlaceholderScript(script: string): boolean {
  return !script.trim() || /^echo\b[^&;|]*no tests? specified[^&;|]*(&&\s*exit \d)?$/i.test(script.trim());
}

export function scriptsOf(manifest: string | null): Map<string, string> {
  const entries = Object.entries(table.parse(parseManifest(manifest).scripts));
  return new Map(
    entries.flatMap(([name, body]) => (typeof body === 'string' && !isPlaceholderScript(body) ? [[name, body]] : [])),
  );
}

/** The scripts that `commands` start directly, with their pre and post scripts. */
export function scriptsCalled(commands: string, scripts: Map<string, string>): string[] {
  const words = simpleCommands(commands).flatMap((command) => {
    const at = command.findIndex((word) => LAUNCHER.test(word));
    return at < 0 ? [] : command.slice(at + 1).flatMap((word) => word.replace(/^(npm|pnpm|yarn|bun):/, '').split(' '));
  });
  const isCalled = globMatcher(words.map((word) => (word === 't' ? 'test' : word)));
  const called = [...scripts.keys()].filter(isCalled);
  return called.flatMap((name) => [`pre${name}`, name, `post${name}`]);
}
