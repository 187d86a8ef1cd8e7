import { parse as parseToml } from 'smol-toml';
import type { Weakening } from '../gate.js';
import { type FileChange, fileName } from './change.js';
import { parseManifest } from './package-scripts.js';
import type { Reach } from './reach.js';
import { closing, type Syntax, scan } from './source.js';

/** A file that steers a tool, and the part of it that decides what passes. */
interface Config {
  file: RegExp;
  tool: RegExp;
  essence(text: string): unknown;
  /** A new file counts only when it matches this. */
  whenNew?: RegExp;
}

const squeeze = (text: string) => text.replace(/^\s*#.*|[\s"';]/gm, '').replace(/,(?=[\]}])/g, '');
const whole = (text: string) => squeeze(scan(text, 'js').text);
const matching = (pattern: RegExp) => (text: string) => (text.match(pattern) ?? []).map(squeeze);
const manifestKey = (key: string) => (text: string) => parseManifest(text)[key];

/** Each bracketed block that starts where `opening` ends. */
const blocks = (opening: RegExp, syntax: Syntax) => (raw: string) => {
  const { text, code } = scan(raw, syntax);
  return [...text.matchAll(opening)].map(({ 0: start, index }) =>
    text.slice(index, closing(code, index + start.length - 1)),
  );
};

/** The settings of an INI or TOML file, as `section.key=value`, that match `wanted`. */
const settings = (wanted: RegExp, isToml: boolean) => (text: string) =>
  (isToml ? tomlSettings(text) : iniSettings(text)).filter((line) => wanted.test(line)).sort();

function iniSettings(text: string): string[] {
  let section = '';
  return text.split(/\n(?=[^\s#;])/).flatMap((entry) => {
    const heading = /^\[(.*)\]/m.exec(entry);
    section = heading?.[1] ?? section;
    return heading ? [] : [`${section}.${squeeze(entry)}`];
  });
}

function tomlSettings(text: string): string[] {
  const flatten = (value: unknown, path: string): string[] => {
    if (Array.isArray(value) && value.every((item) => typeof item !== 'object')) return [`${path}=${value.join(' ')}`];
    if (typeof value !== 'object' || value === null) return [`${path}=${value}`];
    const key = (name: string) => (Array.isArray(value) ? path : path ? `${path}.${name}` : name);
    return Object.entries(value).flatMap(([name, inner]) => flatten(inner, key(name)));
  };
  try {
    return flatten(parseToml(text), '');
  } catch {
    return iniSettings(text);
  }
}

const PYTEST = /pytest(\.ini_options)?\.(addopts|testpaths|python_\w+|norecursedirs|filterwarnings|\w*strict\w*)=/;
const PYTEST_HOOKS =
  /^(collect_ignore\w*.*(\n[\s\]].*)*|def pytest_(ignore_collect|collection\w*|pycollect\w*|runtest\w*|pyfunc_call|sessionfinish|cmdline_main)\b.*(\n+[ \t].*)*)|\b(os\._exit|(sys|pytest)\.exit)\(.*|autouse.*\n.*def .*(\n+[ \t].*)*?\n+ {1,4}pytest\.skip\(/gm;
const SELECTS =
  /exclude|ignore|include|passWithNoTests|test(Match|Regex|NamePattern|Dir)|\b(roots?|dir|spec|f?grep|files|projects|off)\b|disable/i;
const JS_RUNNERS = ['jest', 'mocha', 'ava', 'nyc', 'c8'];

const CONFIGS: Config[] = [
  ...JS_RUNNERS.map((key) => ({
    file: /^package\.json$/,
    tool: new RegExp(`\\b${key}\\b`),
    essence: manifestKey(key),
  })),
  { file: /^package\.json$/, tool: /eslint/, essence: manifestKey('eslintConfig') },
  { file: /^\.npmrc$/, tool: /\bp?npm\b/, essence: matching(/^\s*(script-shell|node-options|if-present)\b.*/gm) },
  { file: /^jest\.config\./, tool: /jest/, essence: whole, whenNew: SELECTS },
  { file: /^vitest\.(config|workspace)\./, tool: /vitest/, essence: whole, whenNew: SELECTS },
  {
    file: /^vite\.config\./,
    tool: /vitest/,
    essence: (text) => blocks(/\btest\s*:\s*\{/g, 'js')(text).map(squeeze),
    whenNew: SELECTS,
  },
  { file: /^(\.mocharc\.|mocha\.opts)/, tool: /mocha/, essence: whole, whenNew: SELECTS },
  { file: /^(playwright|ava)\.config\./, tool: /\b(playwright|ava)\b/, essence: whole, whenNew: SELECTS },
  { file: /^\.(nyc|c8)rc/, tool: /\b(nyc|c8)\b/, essence: whole },
  { file: /^(eslint\.config\.|\.eslintrc|\.eslintignore)/, tool: /eslint/, essence: whole },
  { file: /^biome\.jsonc?$/, tool: /biome/, essence: whole },
  {
    file: /^tsconfig.*\.json$/,
    tool: /\btsc\b/,
    essence: (text) =>
      matching(
        /"(strict\w*|no(Implicit|Unchecked|Unused)\w*|checkJs)"\s*:\s*true|"noCheck"\s*:\s*true|"(strict\w+|noImplicit\w+)"\s*:\s*false|"exclude"\s*:\s*\[[^\]]*\]/g,
      )(scan(text, 'js').text),
    whenNew: /noCheck/,
  },
  { file: /^(pyproject|\.?pytest)\.toml$/, tool: /pytest/, essence: settings(PYTEST, true) },
  { file: /^(\.?pytest\.ini|tox\.ini|setup\.cfg)$/, tool: /pytest/, essence: settings(PYTEST, false) },
  { file: /^conftest\.py$/, tool: /pytest/, essence: (text) => matching(PYTEST_HOOKS)(scan(text, 'python').text) },
  { file: /^tox\.ini$/, tool: /\btox\b/, essence: settings(/^testenv[^=]*\.(commands|ignore_\w+)=/, false) },
  { file: /^pyproject\.toml$/, tool: /ruff/, essence: settings(/^tool\.ruff\./, true) },
  { file: /^pyproject\.toml$/, tool: /mypy/, essence: settings(/^tool\.mypy\.(?!overrides)/, true) },
  { file: /^\.?ruff\.toml$/, tool: /ruff/, essence: settings(/./, true) },
  { file: /^(\.flake8|setup\.cfg|tox\.ini)$/, tool: /flake8/, essence: settings(/^flake8\./, false) },
  { file: /^\.golangci\./, tool: /golangci/, essence: squeeze },
  {
    file: /^Cargo\.toml$/,
    tool: /cargo/,
    essence: settings(
      /^(package\.autotests|(lib|bin|test)\.(test|doctest|harness))=false|^(workspace\.(default-members|exclude)|test\.required-features)=/,
      true,
    ),
    whenNew: /\[workspace\]/,
  },
  {
    file: /^Cargo\.toml$/,
    tool: /clippy/,
    essence: settings(/^(workspace\.)?lints\..*=allow/, true),
    whenNew: /\[workspace\]/,
  },
  { file: /^\.?clippy\.toml$/, tool: /clippy/, essence: settings(/./, true) },
  { file: /^config\.toml$/, tool: /cargo/, essence: settings(/^target\..*\.runner=|^alias\.clippy=/, true) },
  {
    file: /^pom\.xml$/,
    tool: /\bmvnw?\b/,
    essence: (text) => {
      const xml = text.replace(/<!--[\s\S]*?-->/g, '');
      const plugins = xml
        .split('<plugin>')
        .map((part) => part.split('</plugin>')[0] ?? '')
        .slice(1);
      const steering = plugins.filter((plugin) => /surefire|failsafe|checkstyle/.test(plugin)).join();
      return [
        matching(/<(skipTests|maven\.test\.\w+[\w.]*|testFailureIgnore|checkstyle\.skip|testSourceDirectory)>[^<]*/g)(
          xml,
        ),
        matching(/<(skip\w*|include|exclude|groups|excludedGroups|test|phase|fail\w+|configLocation)>[^<]*/g)(steering),
      ];
    },
  },
  { file: /^maven\.config$/, tool: /\bmvnw?\b/, essence: matching(/\S*(skip|test|fail)\S*/gi) },
  { file: /^checkstyle.*\.xml$/, tool: /checkstyle/, essence: squeeze },
  {
    file: /^build\.gradle(\.kts)?$/,
    tool: /\bgradlew?\b/,
    essence: (text) => [
      matching(/\b(\w*[tT]est\w*\.(enabled|onlyIf)|ignoreFailures)\b.*/g)(scan(text, 'java').text),
      matching(/\b(enabled|isEnabled|onlyIf|exclude\w*|include\w*)\b.*/g)(
        blocks(/\b[tT]est\b[^\n{]{0,30}\{/g, 'java')(text).join('\n'),
      ),
    ],
  },
];

const configsFor = (path: string) => CONFIGS.filter(({ file }) => file.test(fileName(path)));

export const isRunnerConfig = (path: string) => configsFor(path).length > 0;

/** Changes to the settings of a runner or linter that is behind a gate. */
export function inspectConfigs(changes: FileChange[], reach: Reach): Weakening[] {
  return changes.flatMap(({ path, before, after }) => {
    if (/(^|\/)(_*fixtures_*|testdata|examples?|templates?)\//.test(path)) return [];
    const isChanged = configsFor(path).some(({ tool, essence, whenNew }) => {
      if (!reach.isOpaque && !tool.test(reach.commands)) return false;
      if (before === null && whenNew && !whenNew.test(after ?? '')) return false;
      return JSON.stringify(essence(before ?? '')) !== JSON.stringify(essence(after ?? ''));
    });
    return isChanged ? [{ path, problem: 'settings that decide what a gate checks were changed' }] : [];
  });
}
