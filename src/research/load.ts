import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Research } from '../domain/experiment/research.js';
import { UserError } from '../domain/text/problems.js';
import { fenced } from '../domain/text/text.js';
import { readLimits } from './bounds.js';
import { readEvaluator, readGuard } from './commands.js';
import { readDocument } from './document.js';
import type { ResearchFlags } from './flags.js';
import { unwrappedPath, withAside } from './lines.js';
import { readMetric, readRubricMetric } from './metric.js';
import { fromTop, isOutside, type Place } from './paths.js';
import { inOwnKeys, isPiFile, PI_PAGES, piFolder } from './pi.js';
import { readRubric } from './rubric.js';
import { readSearchSpace } from './search-space.js';
import { readSettings } from './settings.js';
import { Sheet } from './sheet.js';
import { readTag } from './tag.js';

interface ResearchInput {
  /** The top of the repository. */
  projectDir: string;
  cwd: string;
  file: string | undefined;
  flags: ResearchFlags;
  tracked?: Place['tracked'];
}

const KEY_FLAGS = ['goal', 'metric', 'evaluator', 'rubric', 'allowed'] as const;

const FILE_NAMES = ['research.md', ...PI_PAGES];

function locate({
  projectDir,
  cwd: caller,
  file,
  tracked = new Map(),
}: ResearchInput): Place & { path: string | null } {
  const top = realpathSync(projectDir);
  const here = realpathSync(caller);
  const cwd = isOutside(relative(top, here)) ? top : here;
  const candidates = file ? [resolve(here, file), resolve(top, file)] : [cwd, top];
  const found = candidates
    .flatMap((path) => [...FILE_NAMES.map((name) => join(path, name)), ...(file ? [path] : [])])
    .find(existsSync);
  if (!found && !file) return { top, cwd, tracked, dir: cwd, path: null };
  if (!found) {
    const fix = 'Check the path, or write one with `autoresearch init --experiment performance`.';
    throw new UserError({ cause: `${candidates[0]} does not exist.`, fix });
  }
  const dir = realpathSync(dirname(found));
  if (isOutside(relative(top, dir))) {
    const fix = 'Move it into the project, since its paths and logs are relative to it, or name the project with -p.';
    throw new UserError({ cause: `${found} is outside the project ${top}.`, fix });
  }
  return { top, cwd, tracked, dir, path: join(dir, basename(found)) };
}

function readGoal(sheet: Sheet): string {
  const all = sheet.all('goal');
  sheet.agreed(all.filter(({ labelled }) => labelled).map((given) => ({ given, value: given.text })));
  const goal = [...new Set(all.map(({ text, form }) => (form === 'code' ? fenced(text) : text)))].join('\n');
  if (!goal) sheet.problems.push({ cause: 'No goal is given.', fix: 'Add "## Goal" to research.md, or pass --goal.' });
  return goal;
}

function readRubricScorer(sheet: Sheet, place: Place): Research['scorer'] | null {
  const paths = sheet.all('rubric').flatMap((given) => {
    const written = unwrappedPath(withAside(given.text).value);
    const path = written.length < 200 ? fromTop(written, given, place) : null;
    if (path && existsSync(join(place.top, path))) return [{ given, value: path }];
    sheet.refuse(given, 'Give the path of a rubric file that exists in the repository.');
    return [];
  });
  const path = sheet.agreed(paths);
  if (!path) return null;
  try {
    const { rubric, notices } = readRubric(place.top, path);
    sheet.notices.push(...notices);
    return { kind: 'rubric', rubric };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    sheet.problems.push(...error.problems);
    return null;
  }
}

function readScoring(sheet: Sheet, place: Place) {
  if (sheet.isFlag('evaluator')) sheet.dropFromFile('rubric');
  if (sheet.isFlag('rubric') && sheet.all('rubric').length > 0 && sheet.all('evaluator').length > 0) {
    // The file's metric describes the evaluator that the flag replaces.
    sheet.dropFromFile('evaluator', 'metric', 'direction', 'target');
  }
  const [[rubric], [evaluator]] = [sheet.all('rubric'), sheet.all('evaluator')];
  if (rubric && evaluator) {
    const cause = `${rubric.where} names a rubric, and ${evaluator.where} an evaluator.`;
    sheet.problems.push({ cause, fix: 'Keep one of them.' });
  }
  if (rubric) return { metric: readRubricMetric(sheet), scorer: readRubricScorer(sheet, place) };
  const metric = readMetric(sheet);
  if (!evaluator) {
    const fix = 'Add "Evaluator: `<command>`" or "Rubric: <file>" to research.md, or pass --evaluator or --rubric.';
    sheet.problems.push({ cause: 'No evaluator or rubric is given.', fix });
  }
  const command = readEvaluator(sheet, 'evaluator');
  const scorer: Research['scorer'] | null = command ? { kind: 'command', command } : null;
  return { metric, scorer };
}

/** Reads `research.md` and the flags, which win. Throws one `UserError` with all that is missing or ambiguous. */
export function loadResearch(input: ResearchInput): Research {
  const { path, ...found } = locate(input);
  const file = path && relative(found.top, path);
  const written = path && file ? readDocument(path, file) : null;
  const isPi = path !== null && written?.isPi === true;
  const place = isPi ? { ...found, dir: piFolder(path, found.top, written) } : found;
  const document = isPi ? inOwnKeys(written, path, place) : written;
  const dir = relative(place.top, place.dir);
  const sheet = new Sheet(document, input.flags);

  const goal = readGoal(sheet);
  const { metric, scorer } = readScoring(sheet, place);
  const space = readSearchSpace(sheet, place, (listed) => isPi && isPiFile(listed));
  if (space.allowed.length === 0) {
    const [written] = sheet.all('allowed');
    sheet.problems.push({
      cause: written ? `${written.where}: the allowed files include no usable path.` : 'No allowed files are listed.',
      fix: 'Add "Allowed to modify: `<path or glob>`" to research.md, or pass --allowed.',
    });
  }
  const guard = readGuard(sheet);
  const settings = {
    guard,
    guardsByGates: guard === null && !sheet.isTurnedOff('guard'),
    limits: readLimits(sheet, scorer),
    holdout: readEvaluator(sheet, 'holdout'),
    ...readSettings(sheet),
    tag: readTag(sheet, [document?.title ?? '', file ? dir : '', metric?.name ?? '']),
  };
  const { advice, notices, problems } = sheet;
  if (problems.length > 0 || !metric || !scorer) {
    const noFile = {
      cause: `There is no research.md or autoresearch.md in ${place.cwd}.`,
      fix: '`autoresearch init --experiment <template>` writes one.',
    };
    // Only someone who has begun to say it all in flags needs to hear what those lack.
    const hasBegun = KEY_FLAGS.some((key) => sheet.isFlag(key));
    throw new UserError(...(file ? problems : [noFile, ...(hasBegun ? problems : [])]));
  }
  return { dir: dir || '.', file, goal, metric, scorer, ...space, ...settings, advice, notices };
}
