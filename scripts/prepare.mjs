// npm runs this when it packs the project or installs it from git.
const { env } = process;

// To prepare a git dependency npm runs itself in a temporary clone, and hands down --global: it links that clone
// in place of the package, deletes it, and reports success. With --install-links the two race, and may or may not fail.
const global = env.npm_config_global === 'true' || env.npm_config_location === 'global';
if (env._PACOTE_NO_PREPARE_ && global && env.npm_config_install_links !== 'true') {
  console.error('npm would leave a broken link. Install with: npm install -g "./$(npm pack --silent <git URL>)"');
  process.exit(1);
}

await import('./build.mjs');
