import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { nearest } from '../config/nearest.js';
import { type NewFiles, writeNewFiles } from '../config/new-files.js';
import { UserError } from '../domain/text/problems.js';
import { readIfPresent } from '../system/files.js';
import { packagePath } from '../system/package-path.js';

/** What to make one's own in each template. */
const TEMPLATES = new Map([
  [
    'ml',
    'Put your model in train.py, your text in data.txt, and text that agents must not see in holdout.txt. It needs python3.',
  ],
  ['performance', 'In research.md, name your program after `node measure.mjs`, your tests as Guard, and your files.'],
  ['skill', 'Put your skill in SKILL.md, and your cases and checks in rubric.md.'],
  ['content', 'Put your text in content.md, and your readers, facts and checks in rubric.md.'],
  ['lighthouse', 'Put your page in site/. It needs Chrome or Chromium, and installs its packages at its first run.'],
]);

function filesIn(source: string): Record<string, string> {
  const names = readdirSync(source, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    names
      .filter((name) => statSync(join(source, name)).isFile())
      // npm leaves a file named .gitignore out of a package.
      .map((name) => [name.replace(/gitignore$/, '.gitignore'), readFileSync(join(source, name), 'utf8')]),
  );
}

/** Copies a template into `dir`, and overwrites nothing. */
export function writeExperimentTemplate(template: string, dir: string): NewFiles & { adapt: string } {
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
  return { ...writeNewFiles(dir, filesIn(source)), adapt };
}
