import type { Command } from 'commander';
import type { ServiceStatus } from '../service/control.js';
import { type Environment, environmentOf } from '../system/environment.js';
import type { Home } from '../system/home.js';

const STATUS_JSON = '{ running, address, uiUrl, serverPid, workerPid }';

interface Output {
  json: object;
  text: string;
}

function render({ running, address, uiUrl, serverPid, workerPid }: ServiceStatus): string {
  if (!serverPid && !workerPid) return 'The service is stopped. The next command that needs it starts it.';
  return [
    running ? 'The service is running.' : 'The service is partly down. `autoresearch service start` brings it back.',
    `  Server  ${address ?? 'down'}${serverPid ? ` (pid ${serverPid})` : ''}`,
    `  Worker  ${workerPid ? `pid ${workerPid}` : 'down'}`,
    ...(uiUrl ? [`  Web UI  ${uiUrl}`] : []),
  ].join('\n');
}

async function statusOutput(home: Home): Promise<Output> {
  const status = (await import('../service/control.js')).serviceStatus(home);
  return { json: status, text: render(status) };
}

export function register(program: Command): void {
  const service = program
    .command('service')
    .description('start, stop, install or look at the embedded Temporal server and the worker')
    .addHelpText('after', '\nExample:\n  autoresearch service status');

  const add = (
    name: string,
    description: string,
    json: string,
    act: (home: Home, env: Environment) => Promise<Output>,
  ) =>
    service
      .command(name)
      .description(description)
      .option('--json', `print ${json}`)
      .addHelpText('after', `\nExample:\n  autoresearch service ${name} --json`)
      .action(async (_options, command: Command) => {
        const { openHome } = await import('../system/home.js');
        const env = environmentOf(process.env);
        const output = await act(openHome(env), env);
        console.log(command.optsWithGlobals().json ? JSON.stringify(output.json) : output.text);
      });

  add('start', 'start whatever is not running', STATUS_JSON, async (home, env) => {
    const { connect } = await import('../service/index.js');
    const connected = await connect(home, env, { worker: true, onProgress: (line) => console.error(line) });
    await connected.close();
    return statusOutput(home);
  });
  add('stop', 'stop both; open runs go on at the next start', STATUS_JSON, async (home) => {
    await (await import('../service/control.js')).stopService(home);
    return statusOutput(home);
  });
  add('status', 'say what is running, and start nothing', STATUS_JSON, statusOutput);
  add('install', 'have systemd or launchd start it after a reboot', '{ file, advice }', async (home, env) => {
    const installed = await (await import('../service/boot.js')).installService(home, env);
    return { json: installed, text: `Wrote ${installed.file}\n${installed.advice}` };
  });
  add('uninstall', 'undo `install`; a service that runs goes on', '{ file }', async (home, env) => {
    const file = (await import('../service/boot.js')).uninstallService(home, env);
    return { json: { file }, text: file ? `Removed ${file}` : `No service is installed for ${home.dir}.` };
  });

  // These two are run by the installed unit and by the watcher.
  service.command('boot', { hidden: true }).action(async () => {
    await (await import('../service/boot.js')).boot(environmentOf(process.env));
  });
  service
    .command('heal <host> <pid> <started>', { hidden: true })
    .action(async (host: string, pid: string, started: string) => {
      // On a full disk the log cannot be written.
      process.stderr.on('error', () => {});
      await (await import('../service/heal.js')).heal(environmentOf(process.env), host, { pid: Number(pid), started });
    });
}
