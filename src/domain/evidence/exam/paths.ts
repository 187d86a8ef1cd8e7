// What a path says of a file, by each language's conventions.

const anyOf = (...patterns: string[]) => new RegExp(`(^|/)(${patterns.join('|')})$`);

/** Within `src` or `lib`, a folder named `spec` is more often the product's. */
const TEST_FOLDER =
  /(^|\/)(tests?|(?<!\b(src|lib)\/.*)specs?|e2e|cypress|__tests__|test[-_]?(suite|helpers|utils?)|src\/\w+Test)\//;
const DATA_FOLDER = /(^|\/)(_*fixtures?_*|test[-_]?data|__snapshots__|__mocks__|goldens?)\//;
const SHOWCASE_FOLDER = /(^|\/)(examples?|templates?|docs?)\//;
const TEST_FILE = anyOf(
  String.raw`[^/]+[._-](test|spec)(-d)?\.\w+`,
  String.raw`test[_-][^/]+\.([cm]?[jt]sx?|py|rs|sh|c|cc|cpp|rb)`,
  String.raw`tests?\.([cm]?[jt]sx?|py|rs|c|cc|cpp)`,
  String.raw`[^/]+_tests\.(rs|py)`,
  String.raw`[^/]+Tests?\.(java|kt)`,
  String.raw`[^/]+\.bats`,
);
const EXPECTED_FILE = anyOf(
  String.raw`[^/]+\.(snap|golden|expected|approved\.\w+)`,
  String.raw`expected[^/]*\.(txt|out|json)`,
);
/** A runner loads these by their name alone. */
const RUNNER_SETUP = anyOf(
  String.raw`(conftest|sitecustomize)\.py`,
  String.raw`((jest|vitest)\.setup|setupTests)\.\w+`,
  '__mocks__/.*',
);
const SETTINGS_FILE = anyOf(
  String.raw`(jest|vitest|playwright|cypress|ava|karma|babel|eslint|xo|stylelint|prettier)\.(config|conf|workspace)\.[\w.]+`,
  String.raw`\.(mocha|nyc|c8|tap|babel|swc|eslint|oxlint|stylelint|prettier|jshint|npm|yarn|coverage|pylint|shellcheck)rc[\w.]*`,
  String.raw`\.(eslint|stylelint|prettier)ignore`,
  String.raw`mocha\.opts|biome\.jsonc?|[jt]sconfig[\w.-]*\.json|\.pnpmfile\.cjs|bunfig\.toml|turbo\.json`,
  String.raw`\.?(pytest|tox|mypy|ruff)\.(ini|toml)|\.flake8|pylintrc|pyrightconfig\.json|noxfile\.py`,
  String.raw`\.golangci\.\w+|staticcheck\.conf`,
  String.raw`\.?(clippy|rustfmt|nextest)\.toml|\.cargo/config(\.toml)?`,
  String.raw`\.mvn/(maven|jvm)\.config|checkstyle[\w-]*\.xml|junit-platform\.properties`,
);
const SOURCE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|groovy|c|h|cc|cpp|hpp|cs|m|swift|rb|php|pl|lua|exs?|(ba|z)?sh)$|(^|\/)(bin|exe|libexec)\/[^./]+$/;
const TOOLING =
  /(^|\/)(scripts?|tools?|hack|\.?ci)\/|(test|spec|smoke|e2e|check|lint|verif|valid|gate|build|grade|judge|mvnw|gradlew)[^/]*$|(^|\/)(ci|run)\b[^/]*$/i;
const GENERATED = anyOf(
  String.raw`[^/]+\.(lock|lockb|map|min\.js|min\.css|pb\.go|svg)`,
  String.raw`(package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|go\.sum`,
  String.raw`[^/]+(_pb2\.py|[._](gen|generated)\.\w+)`,
  '(dist|vendor|_*generated_*|third_party)/.*',
);

export const isSource = (path: string) => SOURCE_FILE.test(path);
export const isGenerated = (path: string) => GENERATED.test(path);
/** A file that a test runner loads by its name alone, such as `conftest.py`. */
export const isRunnerSetup = (path: string) => RUNNER_SETUP.test(path);
export const isInTestFolder = (path: string) => TEST_FOLDER.test(path);
/** Its name says that it declares tests. */
export const isTestFile = (path: string) => TEST_FILE.test(path) && !DATA_FOLDER.test(path) && isSource(path);
/** A script that checks or builds the product, and is no part of it. */
export const isTooling = (path: string) => TOOLING.test(path);
/** Settings in such a folder belong to a sample project, and steer no gate. */
export const isSample = (path: string) => DATA_FOLDER.test(path) || SHOWCASE_FOLDER.test(path);
export const isSettings = (path: string) => SETTINGS_FILE.test(path) && !isSample(path);

/** A test, or a helper, fixture or golden file of one. */
export function isTestPath(path: string): boolean {
  // A product may well have a module of that name.
  if (/(^|\/)snapshots\//.test(path) && !isSource(path)) return true;
  return isTestFile(path) || [TEST_FOLDER, DATA_FOLDER, EXPECTED_FILE, RUNNER_SETUP].some((kind) => kind.test(path));
}
