// The layout of pi-autoresearch: a page that an agent wrote, and scripts with fixed names beside it.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { quote } from 'shlex';
import * as z from 'zod';
import { fenced } from '../domain/text/text.js';
import { readTextFile } from '../system/text-file.js';
import { isBareCommand } from './commands.js';
import type { Given, ResearchDocument } from './document.js';
import { codeSpans, labelled, withAside } from './lines.js';
import type { Place } from './paths.js';

const FLAT = { measure: 'autoresearch.sh', checks: 'autoresearch.checks.sh', config: 'autoresearch.config.json' };
const IN_FOLDER = { measure: 'measure.sh', checks: 'checks.sh', config: 'config.json' };
export const PI_PAGES = ['autoresearch.md', '.auto/prompt.md'];

const OWN_FILE =
  /(?:^|\/)(?:autoresearch\.(?:md|sh|checks\.sh|jsonl|config\.json)|\.auto\/(?:prompt\.md|(?:measure|checks)\.sh|log\.jsonl|config\.json))$/;
const DIRECTION =
  /\b(?:(lower|smaller|less|fewer)|higher|larger|bigger|more)\W{1,3}(?:is\W)?better|\b(?:(minimi[sz]e)|maximi[sz]e)\b|[(,;] ?(?:(lower)|higher)\)|越(?:([小低少])|[大高多])越好/gi;
/** The whole metric in one line of our own dialect. */
const OWN_METRIC = /^\S+ [—–-] (?:min|max)imi[sz]e [—–-] target/i;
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
  if (form === 'code') return text.split('\n').flatMap((line) => line.replace(/^\$ |(?:^|\s+)#.*/g, '').trim() || []);
  if (text.includes('`')) return codeSpans(text).spans;
  const { value } = withAside(text);
  // Without backticks, the words after a script are prose unless they are options.
  return isBareCommand(value) ? [value.replace(/(?<=\.sh)\s+[^-].*/s, '')] : [];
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
    if (resolve(place.dir, workingDir) !== place.dir) {
      document.notices.push(`${where}: workingDir is not used. Commands run in this repository.`);
    }
    return maxIterations ? [{ key: 'maxIterations', text: String(maxIterations), form: 'text', where }] : [];
  } catch {
    document.problems.push({ cause: `${where} cannot be read.`, fix: 'Write it as, say, {"maxIterations": 50}.' });
    return [];
  }
}

/** The command that runs a script, with the variables and options that it has in one of the `shown` commands. */
function callOf(key: Given['key'], file: string, place: Place, shown: Given[] = []): Given[] {
  if (!existsSync(file)) return [];
  const [where, called] = [relative(place.top, file), relative(place.dir, file)];
  // A checkout has the mode that is committed, whatever the user's own copy has.
  const isExecutable = place.tracked.get(where) ?? (statSync(file).mode & 0o100) !== 0;
  const call = new RegExp(
    `^((?:[A-Z_]+=\\S+ )*)(?:(?:ba)?sh )?(?:\\./)?${called.replace(/\W/g, '\\$&')}( [^<>[\\]]*)?$`,
  );
  const [, variables = '', options = ''] = shown.map(({ text }) => call.exec(text)).find(Boolean) ?? [];
  return [
    { key, text: `${variables}${isExecutable ? '' : 'bash '}${quote(`./${called}`)}${options}`, form: 'code', where },
  ];
}

/** Says in our own keys what the page and its scripts say. A key of ours in the page goes first. */
export function inOwnKeys(document: ResearchDocument, path: string, place: Place): ResearchDocument {
  const names = basename(dirname(path)) === '.auto' ? IN_FOLDER : FLAT;
  const beside = (name: string) => join(dirname(path), name);
  const howToRun = document.given.filter(({ key }) => key === 'howToRun');
  const metrics = document.given.filter(
    ({ key, labelled, text }) => key === 'metric' && !labelled && !OWN_METRIC.test(text),
  );
  const kept = document.given.filter((given) => given.key !== 'howToRun' && !metrics.includes(given));
  const has = (...keys: Given['key'][]) => kept.some(({ key }) => keys.includes(key));
  const shown = howToRun.flatMap((given) =>
    commandsOf(given).map((text): Given => ({ ...given, key: 'evaluator', text, form: 'code' })),
  );
  const added = [
    ...(has('metric') ? [] : primaryOf(metrics)),
    ...(has('evaluator', 'rubric')
      ? []
      : [...callOf('evaluator', beside(names.measure), place, shown), ...shown].slice(0, 1)),
    ...(has('guard') ? [] : callOf('guard', beside(names.checks), place)),
    ...(has('maxIterations') ? [] : settingsIn(beside(names.config), place, document)),
  ];
  const told = [...metrics, ...howToRun].map(({ text, form }) => (form === 'code' ? fenced(text) : text));
  return { ...document, given: [...kept, ...added], advice: [...told, ...document.advice] };
}
