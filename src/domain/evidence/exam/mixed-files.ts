// Files that both build the product and judge it. Only the judging part is exam.
import { XMLParser } from 'fast-xml-parser';
import * as toml from 'smol-toml';
import { parseManifest, scriptsOf } from './package-scripts.js';
import { isSample } from './paths.js';
import { hookedBy, makeBlocks, type Reach } from './reach.js';

export interface MixedFormat {
  /** The judging part, in pieces that can be compared. `base` is the same file at the base. */
  judging(text: string, base: string): string[];
  /** `code` with the judging part of `exam`. Where a format has none, the file is taken whole. */
  graft?(code: string, exam: string): string;
}

type Table = Record<string, unknown>;

const words = (text: string) => text.split(' ');
const INSTALL_SCRIPTS = words('preinstall install postinstall prepare');
const MANIFEST_KEYS = words(
  'jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore xo standard stylelint prettier tsd',
);
const PYPROJECT_KEYS = words('pytest ruff mypy pyright coverage pylint flake8 tox black isort poe').map(
  (tool) => `tool.${tool}`,
);
const CARGO_KEYS = words(
  'lints test lib.test lib.doctest lib.harness package.autotests profile.test workspace.lints workspace.exclude workspace.default-members',
);

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;
const tableOf = (value: unknown): Table => (isTable(value) ? value : {});
const at = (table: Table, key: string) => key.split('.').reduce<unknown>((inner, name) => tableOf(inner)[name], table);

function withValue(table: Table, [name = '', ...rest]: string[], value: unknown): Table {
  const { [name]: old, ...others } = table;
  if (value === undefined && (rest.length === 0 || old === undefined)) return others;
  return { ...table, [name]: rest.length > 0 ? withValue(tableOf(old), rest, value) : value };
}

/** A file that cannot be parsed has no judging part: the gates themselves will object to it. */
function leniently(parse: (text: string) => Table): (text: string) => Table {
  return (text) => {
    try {
      return parse(text);
    } catch {
      return {};
    }
  };
}

function valuesOf(table: Table, keys: string[]): string[] {
  const withoutBigInts = (_: string, value: unknown) => (typeof value === 'bigint' ? String(value) : value);
  return keys.flatMap((key) =>
    at(table, key) === undefined ? [] : `${key}=${JSON.stringify(at(table, key), withoutBigInts)}`,
  );
}

function grafted(code: Table, exam: Table, keys: string[]): Table {
  return keys.reduce((table, key) => withValue(table, key.split('.'), at(exam, key)), code);
}

function tomlFormat(keys: string[]): MixedFormat {
  // Without these options, 1.0 would be written back as 1.
  const parse = leniently((text) => toml.parse(text, { integersAsBigInt: true }));
  return {
    judging: (text) => valuesOf(parse(text), keys),
    graft: (code, exam) => toml.stringify(grafted(parse(code), parse(exam), keys), { numbersAsFloat: true }),
  };
}

/** A script that the base lacks was no gate's, so a project may gain its first one. */
function manifest(reach: Reach): MixedFormat {
  return {
    judging(text, base) {
      const old = scriptsOf(base);
      const runs = (name: string) => old.has(name) && reach.names(name);
      const isHook = (name: string) => base !== '' && INSTALL_SCRIPTS.includes(name);
      const scripts = [...scriptsOf(text)].filter(([name]) => runs(name) || runs(hookedBy(name)) || isHook(name));
      return [...scripts.map((script) => script.join('=')).sort(), ...valuesOf(parseManifest(text), MANIFEST_KEYS)];
    },
    graft: (code, exam) =>
      `${JSON.stringify(grafted(parseManifest(code), parseManifest(exam), ['scripts', ...MANIFEST_KEYS]), null, 2)}\n`,
  };
}

function makefile(reach: Reach): MixedFormat {
  const blocks = (text: string) =>
    makeBlocks(text).filter(({ names }) => names.length === 0 || names.some(reach.names));
  return { judging: (text) => (reach.usesMake ? blocks(text).flatMap((block) => block.text || []) : []) };
}

const isJudgingSection = (section: string) => /^\[(tool:pytest|flake8|mypy|coverage|pycodestyle|isort)\b/.test(section);
const sections = (text: string) => text.split(/^(?=\[)/m).map((section) => section.trim());
const SETUP_CFG: MixedFormat = {
  judging: (text) => sections(text).filter(isJudgingSection),
  graft: (code, exam) =>
    `${[...sections(code).filter((section) => !isJudgingSection(section)), ...SETUP_CFG.judging(exam, '')].join('\n\n')}\n`,
};

const POM: MixedFormat = {
  judging(text) {
    const pom = leniently((xml) => new XMLParser().parse(xml))(text);
    const properties = Object.entries(tableOf(at(pom, 'project.properties')));
    const steering = properties.filter(
      ([name]) => /skip|test|fail|argLine|groups/i.test(name) && !/version/i.test(name),
    );
    return [...valuesOf(pom, ['project.build', 'project.profiles']), ...steering.map((entry) => entry.join('='))];
  },
};

const DECLARATION = /^(\/\/|version\b|\w*(implementation|api|compileOnly|runtimeOnly|annotationProcessor)\b|$)/i;
const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
const GRADLE: MixedFormat = { judging: (text) => linesOf(text).filter((line) => !DECLARATION.test(line)) };
const VITE: MixedFormat = { judging: (text) => (/\b(vi)?test\b/.test(text) ? [text] : []) };

/** Null for a file that is not of both kinds. Rust source is too, but needs its own parser. */
export function mixedFormatOf(path: string, reach: Reach): MixedFormat | null {
  const formats: [RegExp, MixedFormat][] = [
    [/^package\.json$/, manifest(reach)],
    [/^pyproject\.toml$/, tomlFormat(PYPROJECT_KEYS)],
    [/^Cargo\.toml$/, tomlFormat(CARGO_KEYS)],
    [/^(GNUmakefile|[Mm]akefile|.*\.mk)$/, makefile(reach)],
    [/^setup\.cfg$/, SETUP_CFG],
    [/^pom\.xml$/, POM],
    [/^build\.gradle(\.kts)?$/, GRADLE],
    [/^vite\.config\./, VITE],
  ];
  const name = path.slice(path.lastIndexOf('/') + 1);
  return isSample(path) ? null : (formats.find(([file]) => file.test(name))?.[1] ?? null);
}
