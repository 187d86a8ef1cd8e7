import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent } from '../../adapters/files.js';
import { packagePath } from '../../adapters/package-path.js';
import { messageOf, UserError } from '../../domain/problems.js';
import { nearest } from '../nearest.js';

/** What to make one's own in each template. */
const TEMPLATES = new Map([
  ['ml', 'Put your model in train.py and your text in data.txt. It needs python3.'],
  ['performance', 'In research.md, name your program after `node measure.mjs`, your tests as Guard, and your files.'],
  ['skill', 'Put your skill in SKILL.md, and your cases and checks in rubric.md.'],
  ['content', 'Put your text in content.md, and your readers, facts and checks in rubric.md.'],
  ['lighthouse', 'Put your page in site/. It needs Chrome or Chromium, and installs its packages at its first run.'],
]);

export interface WrittenTemplate {
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  adapt: string;
}

/** Copies a template into `dir`, and overwrites nothing. */
export function writeExperimentTemplate(template: string, dir: string): WrittenTemplate {
  const adapt = TEMPLATES.get(template);
  if (!adapt) {
    const meant = nearest(template, [...TEMPLATES.keys()]);
    const fix = meant ? `Did you mean "${meant}"?` : `Use one of ${[...TEMPLATES.keys()].join(', ')}.`;
    throw new UserError({ cause: `There is no template "${template}".`, fix });
  }
  const source = packagePath(`templates/experiments/${template}`);
  const present = readIfPresent(join(dir, 'research.md'));
  if (present !== null && present !== readFileSync(join(source, 'research.md'), 'utf8')) {
    const fix = 'Run `autoresearch optimize` to use it, or start the new experiment in another folder.';
    throw new UserError({ cause: `${join(dir, 'research.md')} exists already.`, fix });
  }

  const result: WrittenTemplate = { written: [], kept: [], adapt };
  for (const file of readdirSync(source, { recursive: true, encoding: 'utf8' }).sort()) {
    if (!statSync(join(source, file)).isFile()) continue;
    // npm leaves a file named .gitignore out of a package.
    const name = file.replace(/gitignore$/, '.gitignore');
    const path = join(dir, name);
    try {
      mkdirSync(dirname(path), { recursive: true });
      const exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
      if (!exists) writeFileSync(path, readFileSync(join(source, file)), { flag: 'wx' });
      result[exists ? 'kept' : 'written'].push(name);
    } catch (error) {
      const fix = 'Put that right and run this again, or use another folder.';
      throw new UserError({ cause: `Cannot write ${path} (${messageOf(error)}).`, fix });
    }
  }
  return result;
}
