// Which of a repository's projects judge a change.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isSample } from '../domain/evidence/exam/paths.js';
import { makeBlocks, wholeMakefile } from '../domain/evidence/exam/reach.js';
import type { Gates } from '../domain/evidence/gate.js';
import { isWithin, upFrom } from '../domain/text/folders.js';
import type { CheckoutFolder } from './checkout-folder.js';
import { go } from './go.js';
import { java } from './java.js';
import { node } from './node.js';
import { python } from './python.js';
import { rust } from './rust.js';
import type { Detector, Language, Toolchain } from './toolchain.js';

type Found = Toolchain & { language: Language };

/** One project of a repository. */
export interface Part {
  checkout: CheckoutFolder;
  toolchains: Found[];
  /** For its own folder. */
  gates: Gates;
}

const DETECTORS = [go, rust, java, python, node];
/** Below the top, only a folder with one of these is a project. */
const MANIFESTS =
  'package.json go.mod go.work Cargo.toml pyproject.toml setup.py manage.py requirements.txt pom.xml build.gradle build.gradle.kts Makefile';

export const mayBeProject = (dir: string) => MANIFESTS.split(' ').some((name) => existsSync(join(dir, name)));

const hasTests = ({ gates }: Pick<Part, 'gates'>) => Object.keys(gates).some((name) => name.endsWith('test'));

function findToolchains(checkout: CheckoutFolder): Found[] {
  const sizes = new Map(
    DETECTORS.map((each) => [each, checkout.files.filter((path) => each.sources.test(path)).length]),
  );
  const size = (detector: Detector) => sizes.get(detector) ?? 0;
  const bySize = DETECTORS.toSorted((a, b) => size(b) - size(a));
  const found = bySize.flatMap((detector) => {
    const toolchain = detector.detect(checkout);
    return toolchain ? [{ ...toolchain, language: detector.language }] : [];
  });
  if (found.length) return found;
  // Sources without a manifest give no gate, but still tell which guidance the agents need.
  return bySize.filter(size).map(({ language }) => ({ language, gates: {} }));
}

function nameGates(found: Found[]): Gates {
  const gated = found.filter(({ gates }) => Object.values(gates).some(Boolean));
  const entries = gated.flatMap(({ language, gates }) =>
    Object.entries(gates).flatMap(([name, command]) =>
      command ? [[gated.length > 1 ? `${language}-${name}` : name, command]] : [],
    ),
  );
  return Object.fromEntries(entries);
}

/** Adds `make test` where no toolchain has found a test gate and the Makefile has that rule. */
function withMakeTest(gates: Gates, checkout: CheckoutFolder): Gates {
  if (hasTests({ gates })) return gates;
  const makefile = wholeMakefile((path) => checkout.text(path));
  return makeBlocks(makefile).some(({ names, isRule }) => isRule && names.includes('test'))
    ? { ...gates, test: 'make test' }
    : gates;
}

function readPart(checkout: CheckoutFolder): Part {
  const isProject = checkout.folder === '' || mayBeProject(checkout.dir);
  if (!isProject) return { checkout, toolchains: [], gates: {} };
  const toolchains = findToolchains(checkout);
  const hasGates = toolchains.length > 0 || checkout.folder === '' || checkout.has('Makefile');
  return { checkout, toolchains, gates: hasGates ? withMakeTest(nameGates(toolchains), checkout) : {} };
}

const onlyBuilt = (part: Part): Part => ({
  ...part,
  gates: Object.fromEntries(Object.entries(part.gates).filter(([name]) => name.endsWith('build'))),
});

/** A project inside a tested one is tested with it only if it is a member of that workspace, or has no toolchain. */
function standsAlone(part: Part, tested: string[]): boolean {
  return part.toolchains.some(
    ({ gates, workspace }) => gates.test && !(workspace && tested.includes(workspace.folder)),
  );
}

type PartAt = (folder: string) => Part;

/** The nearest project at or above `folder`, and those around it up to the first that has tests. */
function chainOf(partAt: PartAt, folder: string): Part[] {
  const chain: Part[] = [];
  for (const each of upFrom(folder)) {
    if (chain.some(hasTests)) break;
    const part = partAt(each);
    const hasCommands = Object.keys(part.gates).length > 0 || part.toolchains.some(({ setup }) => setup);
    if (each === '' || hasCommands) chain.push(part);
  }
  return chain;
}

/** These projects, and all that depend on them, directly or not. */
function withDependants(partAt: PartAt, parts: Part[]): Part[] {
  const all = new Set(parts);
  for (const { toolchains } of all)
    for (const folder of toolchains.flatMap(({ dependants = [] }) => dependants)) all.add(partAt(folder));
  return [...all];
}

/** Puts before each project the builds that it needs and, for a workspace with no tests of its own, its members. */
function withRelatives(partAt: PartAt, parts: Part[]): Part[] {
  return parts.flatMap((part) => [
    ...part.toolchains.flatMap(({ buildsFirst = [] }) => buildsFirst.map(partAt).map(onlyBuilt)),
    ...part.toolchains.flatMap(({ members = [] }) => (hasTests(part) ? [] : members.map(partAt))),
    part,
  ]);
}

/** The projects of `folders` that none of the `chosen` tests, and their workspaces, which test what depends on them. */
function untestedBy(partAt: PartAt, chosen: Part[], folders: string[]): Part[] {
  const tested = chosen.filter(hasTests).map(({ checkout }) => checkout.folder);
  const isUntested = (part: Part) =>
    !tested.includes(part.checkout.folder) &&
    (standsAlone(part, tested) || !tested.some((each) => isWithin(each, part.checkout.folder)));
  const aboveSamples = (folder: string) => upFrom(folder).find((each) => !isSample(`${each}/`)) ?? '';
  const untested = folders.flatMap((folder) => chainOf(partAt, aboveSamples(folder))).filter(isUntested);
  const workspaces = untested.flatMap(({ toolchains }) =>
    toolchains.flatMap(({ workspace }) => workspace?.folder ?? []),
  );
  return [...new Set([...untested, ...workspaces.map(partAt)])];
}

/**
 * The projects for the folder where the run was `started` and those with `changed` files, in the order in which their
 * gates run. `main` is the folder of the project that the run was started in.
 */
export function partsFor(top: CheckoutFolder, [started = '', ...changed]: string[]): { main: string; parts: Part[] } {
  const known = new Map<string, Part>();
  const partAt = (folder: string) => {
    const part = known.get(folder) ?? readPart(top.at(folder));
    known.set(folder, part);
    return part;
  };
  const chain = chainOf(partAt, started);
  const own = withRelatives(partAt, withDependants(partAt, chain));
  const others = withRelatives(partAt, untestedBy(partAt, own, changed));
  return { main: chain[0]?.checkout.folder ?? '', parts: [...new Set([...own, ...others])] };
}
