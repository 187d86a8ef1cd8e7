import { basename, dirname } from 'node:path';
import type { Checkout } from './checkout.js';
import type { Detector } from './toolchain.js';

/** `go build` drops a program's binary in the root, named for its folder or module. A folder of that name is source. */
function binaries(checkout: Checkout): string[] {
  const module = /^module\s+"?([^\s"]+)/m.exec(checkout.text('go.mod'))?.[1]?.replace(/\/v\d+$/, '') ?? '';
  return checkout.files
    .filter((path) => basename(path) === 'main.go')
    .map((path) => basename(path === 'main.go' ? module : dirname(path)))
    .flatMap((name) => (name ? [`/${name}`, `!/${name}/`] : []));
}

export const go: Detector = {
  language: 'go',
  sources: /\.go$/,
  detect(checkout) {
    if (!checkout.has('go.mod')) return null;
    // Without a package, vet and test fail.
    if (!checkout.files.some((path) => path.endsWith('.go'))) return { gates: {} };
    const configured = checkout.has('.golangci.yml', '.golangci.yaml', '.golangci.toml', '.golangci.json');
    const lint = configured && checkout.findTool('golangci-lint') ? 'golangci-lint run' : 'go vet ./...';
    return {
      gates: { build: 'go build ./...', lint, test: 'go test ./...' },
      lintOnlyReads: lint === 'go vet ./...',
      artifacts: binaries(checkout),
    };
  },
};
