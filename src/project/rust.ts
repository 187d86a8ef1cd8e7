import { type CheckoutFolder, table } from './checkout-folder.js';
import type { Detector } from './toolchain.js';

const isWorkspace = (checkout: CheckoutFolder) => /^\[workspace[\].]/m.test(checkout.text('Cargo.toml'));

function dependantsOf(workspace: CheckoutFolder, member: CheckoutFolder): string[] {
  const { name } = table.parse(member.toml('Cargo.toml').package);
  const needsIt = (path: string) => {
    const lists = Object.entries(workspace.toml(path)).filter(([key]) => key.endsWith('dependencies'));
    const needs = lists.flatMap(([, list]) => Object.entries(table.parse(list)));
    return needs.some(([key, how]) => (table.parse(how).package ?? key) === name);
  };
  return workspace.foldersWith('Cargo.toml', needsIt);
}

export const rust: Detector = {
  language: 'rust',
  sources: /\.rs$/,
  detect(checkout) {
    if (!checkout.has('Cargo.toml')) return null;
    const manifest = checkout.text('Cargo.toml');
    const scope = isWorkspace(checkout) && !/^default-members/m.test(manifest) ? ' --workspace' : '';
    const workspace = isWorkspace(checkout) ? undefined : checkout.outer.find(isWorkspace);
    const usesClippy =
      checkout.has('clippy.toml', '.clippy.toml') ||
      /lints\.clippy/.test(manifest) ||
      /\bclippy\b/.test(checkout.automation());
    return {
      gates: {
        build: `cargo build${scope}`,
        lint: usesClippy ? `cargo clippy${scope} -- -D warnings` : null,
        test: `cargo test${scope}`,
      },
      workspace,
      dependants: workspace && dependantsOf(workspace, checkout),
      fetch: `cargo tree${scope} >/dev/null`,
      artifacts: (workspace ?? checkout).has('Cargo.lock') ? ['/target/'] : ['/target/', '/Cargo.lock'],
    };
  },
};
