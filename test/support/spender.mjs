// The scripted agent in Claude Code's guise, spending all that it is allowed: `spender.mjs <name> <folder> <flags>`.
// An action that says "more" stops there, as Claude Code does at its limit.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const [name, folder, ...flags] = process.argv.slice(2);
const allowed = flags[flags.indexOf('--max-budget-usd') + 1];
const result = execFileSync(process.execPath, [fileURLToPath(new URL('agent.mjs', import.meta.url)), name, folder], {
  env: { ...process.env, ALLOWED: allowed },
  stdio: ['inherit', 'pipe', 'inherit'],
  encoding: 'utf8',
});
const isStopped = result.trim() === 'more';
const ending = { subtype: isStopped ? 'error_max_budget_usd' : 'success', is_error: isStopped };
console.log(JSON.stringify({ type: 'result', ...ending, session_id: name, result, total_cost_usd: Number(allowed) }));
