import { basename, dirname, join } from 'node:path';
import * as shlex from 'shlex';
import type { CheckoutFolder } from './checkout-folder.js';
import type { Detector } from './toolchain.js';

const moduleOf = (checkout: CheckoutFolder) => /^module\s+"?([^\s"]+)/m.exec(checkout.text('go.mod'))?.[1] ?? '';

/** `go build` drops a program's binary in the root, named for its folder or module. A folder of that name is source. */
function binaries(checkout: CheckoutFolder): string[] {
  const module = moduleOf(checkout).replace(/\/v\d+$/, '');
  return checkout.files
    .filter((path) => basename(path) === 'main.go')
    .map((path) => basename(path === 'main.go' ? module : dirname(path)))
    .flatMap((name) => (name ? [`/${name}`, `!/${name}/`] : []));
}

/** `./...` stops at another module, so each module of a workspace is named. */
function packagesOf(checkout: CheckoutFolder): string {
  const uses = checkout
    .text('go.work')
    .replace(/\/\/.*/g, '')
    .matchAll(/^\s*use\b\s*(?:\(([^)]*)\)|(\S+))/gm);
  const folders = [...uses].flatMap(([, several, one]) => (several ?? one ?? '').match(/[^\s"]+/g) ?? []);
  const inside = folders.map((folder) => join(folder, '...')).filter((path) => !/^(\.\.)?\//.test(path));
  return shlex.join((inside.length > 0 ? inside : ['...']).map((path) => `./${path}`));
}

export const go: Detector = {
  language: 'go',
  sources: /\.go$/,
  detect(checkout) {
    if (!checkout.has('go.mod', 'go.work')) return null;
    // Without a package, vet and test fail.
    if (!checkout.files.some((path) => path.endsWith('.go'))) return { gates: {} };
    const configured = checkout.has('.golangci.yml', '.golangci.yaml', '.golangci.toml', '.golangci.json');
    const packages = packagesOf(checkout);
    const workspace = checkout.outer.find((each) => each.has('go.work'));
    const usesLinter = configured && checkout.findTool('golangci-lint');
    const lint = usesLinter
      ? `golangci-lint run${checkout.has('go.work') ? ` ${packages}` : ''}`
      : `go vet ${packages}`;
    return {
      gates: { build: `go build ${packages}`, lint, test: `go test ${packages}` },
      lintOnlyReads: !usesLinter,
      fetch: `go list -deps -test ${packages} >/dev/null`,
      workspace,
      dependants: workspace?.foldersWith('go.mod', (path) => workspace.text(path).includes(`${moduleOf(checkout)} v`)),
      artifacts: binaries(checkout),
    };
  },
};
