import type { Command } from 'commander';
import type { ServiceStatus } from '../service/control.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';

function render({ running, address, uiUrl, serverPid, workerPid }: ServiceStatus): string {
  if (!serverPid && !workerPid) return 'The service is stopped. The next command that needs it starts it.';
  return [
    running ? 'The service is running.' : 'The service is partly down. `autoresearch service start` brings it back.',
    `  Server  ${address ?? 'down'}${serverPid ? ` (pid ${serverPid})` : ''}`,
    `  Worker  ${workerPid ? `pid ${workerPid}` : 'down'}`,
    ...(uiUrl ? [`  Web UI  ${uiUrl}`] : []),
  ].join('\n');
}

/** Every subcommand ends by saying how the service stands. */
function add(
  service: Command,
  name: string,
  description: string,
  act?: (home: Home, env: Environment) => Promise<void>,
) {
  service
    .command(name)
    .description(description)
    .option('--json', 'print { running, address, uiUrl, serverPid, workerPid }')
    .addHelpText('after', `\nExample:\n  autoresearch service ${name} --json`)
    .action(async (_options, command: Command) => {
      const { environmentOf } = await import('../system/environment.js');
      const { openHome } = await import('../system/home.js');
      const { serviceStatus } = await import('../service/control.js');
      const env = environmentOf(process.env);
      const home = openHome(env);
      await act?.(home, env);
      const status = serviceStatus(home);
      console.log(command.optsWithGlobals().json ? JSON.stringify(status) : render(status));
    });
}

export function register(program: Command): void {
  const service = program
    .command('service')
    .description('start, stop or look at the embedded Temporal server and the worker')
    .addHelpText('after', '\nExample:\n  autoresearch service status');

  add(service, 'start', 'start whatever is not running', async (home, env) => {
    const { connect } = await import('../service/index.js');
    const connected = await connect(home, env, { worker: true, onProgress: (line) => console.error(line) });
    await connected.close();
  });
  add(service, 'stop', 'stop both; open runs go on at the next start', async (home) => {
    const { stopService } = await import('../service/control.js');
    await stopService(home);
  });
  add(service, 'status', 'say what is running, and start nothing');
}
