import type { Checkout } from './checkout.js';
import type { Detector } from './toolchain.js';

const isWorkspace = (checkout: Checkout) => /^\[workspace[\].]/m.test(checkout.text('Cargo.toml'));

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
      fetch: `cargo tree${scope} >/dev/null`,
      artifacts: (workspace ?? checkout).has('Cargo.lock') ? ['/target/'] : ['/target/', '/Cargo.lock'],
    };
  },
};
