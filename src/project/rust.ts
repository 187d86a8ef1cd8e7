import type { Detector } from './toolchain.js';

export const rust: Detector = {
  language: 'rust',
  sources: /\.rs$/,
  detect(checkout) {
    if (!checkout.has('Cargo.toml')) return null;
    const manifest = checkout.text('Cargo.toml');
    const scope = /^\[workspace[\].]/m.test(manifest) && !/^default-members/m.test(manifest) ? ' --workspace' : '';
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
      artifacts: checkout.has('Cargo.lock') ? ['/target/'] : ['/target/', '/Cargo.lock'],
    };
  },
};
