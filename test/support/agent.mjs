// A scripted agent: `agent.mjs <name> <folder>`. The nth call of a role plays that role's nth action in
// <folder>/script.json, and the last action repeats. `name:role` and `issue/role` are more specific than `role`.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [agent, folder] = process.argv.slice(2);
const { AUTORESEARCH_ROLE: role, AUTORESEARCH_ROUND: round, AUTORESEARCH_ISSUE: issue } = process.env;
const script = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const key = [`${agent}:${role}`, `${agent}:*`, `${issue}/${role}`, role].find((name) => name in script);
const log = join(folder, 'calls.jsonl');
const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
const prefix = JSON.stringify({ key, issue }).slice(0, -1);
const earlier = lines.filter((line) => line.startsWith(prefix)).length;
const prompt = readFileSync(0, 'utf8');
const { pid, env } = process;
appendFileSync(
  log,
  `${JSON.stringify({ key, issue, agent, role, round: Number(round), pid, cwd: process.cwd(), env, prompt })}\n`,
);

const actions = [script[key] ?? {}].flat();
const action = actions[Math.min(earlier, actions.length - 1)];
for (const [path, text] of Object.entries(action.write ?? {})) {
  mkdirSync(dirname(path), { recursive: true });
  if (text === null) rmSync(path, { force: true });
  else writeFileSync(path, text);
}
if (action.ignoreSigterm) process.on('SIGTERM', () => {});
if (action.sh) execSync(action.sh, { stdio: 'inherit', env: { ...env, SCRIPT_DIR: folder } });
if (action.sleepMs) await new Promise((resolve) => setTimeout(resolve, action.sleepMs));
while (action.waitFor && !existsSync(join(folder, action.waitFor)))
  await new Promise((resolve) => setTimeout(resolve, 100));
if (action.say) console.log(action.say);
// A reviewer that answers however many criteria the prompt has. `unmet` is a part of the text of those that it fails.
if (action.judge) {
  const listed = prompt.split('## Acceptance criteria\n\n').at(-1).split('\n\n')[0].split('\n');
  const isMet = (line) => !action.judge.unmet || !line.includes(action.judge.unmet);
  const criteria = listed.map((line, at) => ({ id: at + 1, met: isMet(line), evidence: 'as read' }));
  action.json = { criteria, findings: [], ...action.json };
}
if (action.json || action.usage) console.log(JSON.stringify({ ...action.json, usage: action.usage }));
process.exitCode = action.exit ?? 0;
