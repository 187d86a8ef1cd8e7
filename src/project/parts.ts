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

/** For a project whose tests no toolchain's files tell of. */
function withMakeTest(gates: Gates, checkout: CheckoutFolder): Gates {
  if (hasTests({ gates })) return gates;
  const makefile = wholeMakefile((path) => checkout.text(path));
  return makeBlocks(makefile).some(({ names, isRule }) => isRule && names.includes('test'))
    ? { ...gates, test: 'make test' }
    : gates;
}

function readPart(checkout: CheckoutFolder): Part {
  const toolchains = checkout.folder === '' || mayBeProject(checkout.dir) ? findToolchains(checkout) : [];
  return {
    checkout,
    toolchains,
    gates:
      toolchains.length > 0 || !checkout.folder || checkout.has('Makefile')
        ? withMakeTest(nameGates(toolchains), checkout)
        : {},
  };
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

/** In the order in which their gates run, with the folder of the first one's own project. */
export function partsFor(top: CheckoutFolder, [first = '', ...others]: string[]): { main: string; parts: Part[] } {
  const known = new Map<string, Part>();
  const partAt = (folder: string) => {
    const part = known.get(folder) ?? readPart(top.at(folder));
    known.set(folder, part);
    return part;
  };
  /** The nearest project, and those around it up to the first that has tests. */
  const chainOf = (folder: string) => {
    const chain: Part[] = [];
    for (const each of upFrom(folder)) {
      if (chain.some(hasTests)) break;
      const part = partAt(each);
      if (each === '' || Object.keys(part.gates).length > 0 || part.toolchains.some(({ setup }) => setup))
        chain.push(part);
    }
    return chain;
  };
  const withRelatives = (part: Part) => [
    ...part.toolchains.flatMap(({ buildsFirst = [] }) => buildsFirst.map(partAt).map(onlyBuilt)),
    ...part.toolchains.flatMap(({ members = [] }) => (hasTests(part) ? [] : members.map(partAt))),
    part,
  ];
  const own = chainOf(first);
  const main = own[0]?.checkout.folder ?? '';
  const users = new Set(own);
  for (const { toolchains } of users)
    for (const folder of toolchains.flatMap(({ dependants = [] }) => dependants)) users.add(partAt(folder));
  const parts = [...users].flatMap(withRelatives);
  const tested = parts.filter(hasTests).map(({ checkout }) => checkout.folder);
  const isUntested = (part: Part) =>
    !tested.includes(part.checkout.folder) &&
    (standsAlone(part, tested) || !tested.some((each) => isWithin(each, part.checkout.folder)));
  const elsewhere = others
    .flatMap((folder) => chainOf(upFrom(folder).find((each) => !isSample(`${each}/`)) ?? ''))
    .filter(isUntested);
  // What depends on a workspace's member is tested by the workspace.
  const workspaces = elsewhere.flatMap(({ toolchains }) =>
    toolchains.flatMap(({ workspace }) => workspace?.folder ?? []),
  );
  return {
    main,
    parts: [...new Set([...parts, ...[...new Set([...elsewhere, ...workspaces.map(partAt)])].flatMap(withRelatives)])],
  };
}
