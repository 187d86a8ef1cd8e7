import * as z from 'zod';

const table = z.record(z.string(), z.unknown()).catch({});

export function parseManifest(text: string | null): Record<string, unknown> {
  try {
    return table.parse(JSON.parse((text ?? '').replace(/^\uFEFF/, '')));
  } catch {
    return {};
  }
}

/** What `npm init` writes, or the like: it only says that there are no tests. */
function isPlaceholderScript(script: string): boolean {
  return !script.trim() || /^echo\b[^&;|]*\b(no|not|todo|skip\w*)\b[^&;|]*((&&|;)\s*exit \d)?$/i.test(script.trim());
}

export function scriptsOf(manifest: string | null): Map<string, string> {
  const entries = Object.entries(table.parse(parseManifest(manifest).scripts));
  return new Map(
    entries.flatMap(([name, body]) => (typeof body === 'string' && !isPlaceholderScript(body) ? [[name, body]] : [])),
  );
}
