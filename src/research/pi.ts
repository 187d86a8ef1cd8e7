// The layout of pi-autoresearch: a page that an agent wrote, and scripts with fixed names beside it.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import * as z from 'zod';
import { fenced } from '../domain/text/text.js';
import { readTextFile } from '../system/text-file.js';
import type { Given, ResearchDocument } from './document.js';
import { codeSpans, labelled } from './lines.js';
import type { Place } from './paths.js';

const FLAT = { measure: 'autoresearch.sh', checks: 'autoresearch.checks.sh', config: 'autoresearch.config.json' };
const IN_FOLDER = { measure: 'measure.sh', checks: 'checks.sh', config: 'config.json' };
export const PI_PAGES = ['autoresearch.md', '.auto/prompt.md'];

const OWN_FILE =
  /(?:^|\/)(?:autoresearch\.(?:md|sh|checks\.sh|jsonl|config\.json)|\.auto\/(?:prompt\.md|(?:measure|checks)\.sh|log\.jsonl|config\.json))$/;
const DIRECTION =
  /\b(?:(lower|smaller|less|fewer)|higher|larger|bigger|more)\W{1,3}(?:is\W)?better|\b(?:(minimi[sz]e)|maximi[sz]e)\b|[(,;] ?(?:(lower)|higher)\)|越(?:([小低少])|[大高多])越好/gi;
const config = z.object({ maxIterations: z.number().optional(), workingDir: z.string().optional() });

/** pi's agent may change these, and so lists them as in scope. Here they judge it. */
export const isPiFile = (path: string) => OWN_FILE.test(path);

/** `- **Primary**: total_ms (ms, lower is better) — remarks`. The other metrics are only recorded. */
function primaryOf(metrics: Given[]): Given[] {
  const fieldOf = (text: string) => labelled(text.replaceAll('\n', ' '));
  const isPrimary = ({ text }: Given) => /^primary\b/i.test(fieldOf(text)?.label ?? '');
  const at = metrics.findIndex(isPrimary);
  const given = metrics[Math.max(at, 0)];
  if (!given) return [];
  const written = at < 0 ? given.text : ((fieldOf(given.text)?.value || metrics[at + 1]?.text) ?? '');
  const [, name] =
    /^[*`]*([\p{L}\p{N}_.@/%-]+)[*`]*\s*(?:$|[(（,—–:]|-+\s)/u.exec(written) ?? /^\**`([^`\s]+)`/.exec(written) ?? [];
  const found = [...written.matchAll(DIRECTION)].map(([, ...less]) => (less.some(Boolean) ? 'minimize' : 'maximize'));
  const own = { ...given, underHeading: false, isOptional: false };
  const directions = [...new Set(found)].map((text): Given => ({ ...own, key: 'direction', text }));
  return [{ ...own, text: name ?? written }, ...directions];
}

function commandsOf({ text, form }: Given): string[] {
  if (form === 'code') return text.split('\n').map((line) => line.replace(/^\$ |(?:^|\s+)#.*/g, '').trim());
  return text.includes('`') ? codeSpans(text).spans : [text.replace(/\s[—–-]+\s.*/s, '')];
}

/** The folder that the page's paths and commands start from. */
export function piFolder(path: string, top: string, { given }: ResearchDocument): string {
  const dir = dirname(path);
  if (basename(dir) === '.auto') return dirname(dir);
  const fromTop = `${relative(top, dir)}/${FLAT.measure}`;
  return dir !== top && given.some(({ key, text }) => key === 'howToRun' && text.includes(fromTop)) ? top : dir;
}

function settingsIn(path: string, place: Place, document: ResearchDocument): Given[] {
  if (!existsSync(path)) return [];
  const where = relative(place.top, path);
  try {
    const { maxIterations, workingDir = '.' } = config.parse(JSON.parse(readTextFile(path).text));
    if (relative(place.dir, join(place.dir, workingDir)) !== '') {
      document.notices.push(`${where}: workingDir is not used. Commands run in ${place.dir}.`);
    }
    return maxIterations ? [{ key: 'maxIterations', text: String(maxIterations), form: 'text', where }] : [];
  } catch {
    document.problems.push({ cause: `${where} cannot be read.`, fix: 'Write it as, say, {"maxIterations": 50}.' });
    return [];
  }
}

/** Says in our own keys what the page and its scripts say. A key of ours in the page goes first. */
export function inOwnKeys(document: ResearchDocument, path: string, place: Place): ResearchDocument {
  const names = basename(dirname(path)) === '.auto' ? IN_FOLDER : FLAT;
  const under = (key: Given['key']) => document.given.filter((given) => given.key === key);
  const script = (key: Given['key'], name: string): Given[] => {
    const file = join(dirname(path), name);
    if (!existsSync(file)) return [];
    const [where, called] = [relative(place.top, file), relative(place.dir, file)];
    // A checkout has the mode that is committed, whatever the user's own copy has.
    const isExecutable = place.tracked.get(where) ?? (statSync(file).mode & 0o100) !== 0;
    const word = /^[\w./-]+$/.test(called) ? `./${called}` : `'./${called.replaceAll("'", "'\\''")}'`;
    const plainly = new RegExp(
      `^((?:[A-Z_]+=\\S+ )*)(?:(?:ba)?sh )?(?:\\./)?${called.replace(/\W/g, '\\$&')}( [^<>[\\]]*)?$`,
    );
    const shown = key === 'evaluator' ? under('howToRun').flatMap(commandsOf) : [];
    const [, variables = '', options = ''] = shown.map((command) => plainly.exec(command)).find(Boolean) ?? [];
    return [{ key, text: `${variables}${isExecutable ? '' : 'bash '}${word}${options}`, form: 'code', where }];
  };
  const described = under('howToRun')
    .flatMap((given) =>
      commandsOf(given)
        .filter(Boolean)
        .map((text): Given => ({ ...given, key: 'evaluator', text: `\`${text}\``, form: 'text' })),
    )
    .slice(0, 1);
  const metrics = under('metric').filter(({ labelled, underHeading }) => underHeading || !labelled);
  const kept = document.given.filter((given) => given.key !== 'howToRun' && !metrics.includes(given));
  const has = (...keys: Given['key'][]) =>
    kept.some(({ key, isOptional }) => keys.includes(key) && !(isOptional && key === 'maxIterations'));
  const [evaluator] = [...script('evaluator', names.measure), ...described];
  const added = [
    ...(has('metric') ? [] : primaryOf(metrics)),
    ...(has('evaluator', 'rubric') || !evaluator ? [] : [evaluator]),
    ...(has('guard') ? [] : script('guard', names.checks)),
    ...(has('maxIterations') ? [] : settingsIn(join(dirname(path), names.config), place, document)),
  ];
  const told = metrics.map(({ text, form }) => (form === 'code' ? fenced(text) : text));
  return { ...document, given: [...kept, ...added], advice: [...told, ...document.advice] };
}
