import * as z from 'zod';
import { type CheckoutFolder, table } from './checkout-folder.js';

const strings = z
  .array(z.unknown())
  .catch([])
  .transform((items) => items.filter((item) => typeof item === 'string'));
const groups = z.record(z.string(), strings).catch({});
const projectSchema = z.object({ name: z.string().catch(''), dependencies: strings, 'optional-dependencies': groups });

const DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint)$/;
const DEVELOPMENT_FILE = /^(requirements[-_/](dev|tests?)|(dev|test)[-_]requirements|tests?\/requirements)\.txt$/;

/** Arguments for `pip install`. */
interface Requirements {
  runtime: string[];
  development: string[];
}

const nameOf = (requirement: string) => /^[\w.-]*/.exec(requirement)?.[0].toLowerCase().replace(/[_.]/g, '-');

/** Poetry's version syntax is not pip's, so only the names carry over. */
function poetryNames(pyproject: Record<string, unknown>): Requirements {
  const poetry = table.parse(table.parse(pyproject.tool).poetry);
  const names = (list: unknown) =>
    Object.entries(table.parse(list))
      .filter(([name, version]) => name !== 'python' && typeof version === 'string')
      .map(([name]) => name);
  const grouped = Object.entries(table.parse(poetry.group)).filter(([name]) => DEVELOPMENT.test(name));
  const lists = [poetry['dev-dependencies'], ...grouped.map(([, group]) => table.parse(group).dependencies)];
  return { runtime: names(poetry.dependencies), development: lists.flatMap(names) };
}

/** Only lists written out in full: finding the others means running setup.py. */
function installRequires(checkout: CheckoutFolder): string[] {
  const inScript = /install_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/.exec(
    checkout.text('setup.py').replace(/(^|\s)#.*/g, ''),
  );
  const inConfig = /^install_requires[ \t]*=(.*(?:\r?\n[ \t]+.*)*)/m.exec(checkout.text('setup.cfg'));
  return [
    ...[...(inScript?.[1] ?? '').matchAll(/"([^"]*)"|'([^']*)'/g)].map((match) => match[1] ?? match[2] ?? ''),
    ...(inConfig?.[1] ?? '').split('\n').map((line) => line.replace(/(^|\s)#.*/, '').trim()),
  ].filter((line) => /^\w/.test(line) && !line.startsWith('file:'));
}

export function readRequirements(checkout: CheckoutFolder): Requirements {
  const pyproject = checkout.toml('pyproject.toml');
  const project = projectSchema.parse(table.parse(pyproject.project));
  const poetry = poetryNames(pyproject);
  const extras = [project['optional-dependencies'], groups.parse(pyproject['dependency-groups'])]
    .flatMap((lists) => Object.entries(lists))
    .flatMap(([name, list]) => (DEVELOPMENT.test(name) ? list : []));
  // An extra that names the project itself would fetch a published copy of it.
  const others = (list: string[]) => list.filter((item) => /^\w/.test(item) && nameOf(item) !== nameOf(project.name));
  return {
    runtime: [
      ...others([...project.dependencies, ...poetry.runtime, ...installRequires(checkout)]),
      ...(checkout.has('requirements.txt') ? ['-r', 'requirements.txt'] : []),
    ],
    development: [
      ...others([...extras, ...poetry.development]),
      ...checkout.files.filter((path) => DEVELOPMENT_FILE.test(path)).flatMap((path) => ['-r', path]),
    ],
  };
}
