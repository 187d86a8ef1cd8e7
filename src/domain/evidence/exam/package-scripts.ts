import * as z from 'zod';

const table = z.record(z.string(), z.unknown()).catch({});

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
