// `npm start -- <arguments>`: the command, from this checkout, as if it were run from the user's own shell.
import { delimiter } from 'node:path';
import './build.mjs';

const { env } = process;
if (env.INIT_CWD) {
  process.chdir(env.INIT_CWD);
  env.PWD = env.INIT_CWD;
}

// A run inherits this environment, and a project's gates must not find this checkout's tools or npm settings.
const path = (env.PATH ?? '').split(delimiter);
env.PATH = path.slice(path.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
const ADDED_BY_NPM = /^(INIT_CWD$|npm_(?!config_)|npm_config_(local_prefix|loglevel|user_agent)$)/;
for (const name of Object.keys(env)) if (ADDED_BY_NPM.test(name)) delete env[name];

await import('../bin/autoresearch.js');
