import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connect } from '../../src/service/index.js';
import { openHome } from '../../src/system/home.js';
import { historyText, unsealed } from '../workflows/replay/histories.js';
import { until } from './owner.js';

export async function textUnder(dir) {
  // A run's checkouts may still be being removed after its end.
  await until(() => !readdirSync(dir).some((name) => name.startsWith('removed-')));
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n');
}

/** The run's history, and every file that it has left in the home. */
export async function tracesOf(box, run) {
  const home = openHome(box.env);
  const service = await connect(home, box.env, { worker: false });
  const history = unsealed(await service.client.workflow.getHandle(run).fetchHistory(), service.client);
  await service.close();
  return `${historyText(history)}\n${await textUnder(dirname(box.calls()[0].cwd))}`;
}
