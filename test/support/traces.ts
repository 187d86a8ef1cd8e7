import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openHome } from '../../src/adapters/home.js';
import { connect } from '../../src/service/index.js';
import { historyText } from '../replay/histories.js';

/** The run's history, and every file that it has left in the home. */
export async function tracesOf(box, run) {
  const home = openHome(box.env);
  const service = await connect(home, box.env, { worker: false });
  const history = await service.client.workflow.getHandle(run).fetchHistory();
  await service.close();
  const folder = box.calls()[0].cwd.replace(/\/work$/, '');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return [historyText(history), ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'))].join(
    '\n',
  );
}
