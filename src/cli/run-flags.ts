import { type Command, Option } from 'commander';
import type { PlatformFlag } from '../adapters/platforms/common/declaration.js';
import { PLATFORM_FLAGS } from '../adapters/platforms/declared.js';
import { flagOf } from '../config/overrides.js';

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** A command may follow its run for hours, and until it has a title anyone on the machine can read its arguments. */
function outOfProcessList(token: string): string {
  process.title = 'autoresearch';
  return token;
}

function optionOf(key: string, flag: PlatformFlag): Option {
  const usage = `${flagOf(key)} <${flag.value}>`;
  if (!('help' in flag)) return new Option(usage).hideHelp();
  return flag.kind === 'token'
    ? new Option(usage, flag.help).argParser(outOfProcessList)
    : new Option(usage, flag.help);
}

/** The flags of every command that pays agents. */
export function addRunFlags(command: Command): Command {
  return command
    .option('-a, --agents <names>', 'agents in turn order, such as claude,codex')
    .option('--detach', 'start, and return at once')
    .option('--budget-usd <dollars>', 'the most to spend (default: 50; 200 for a batch, 10 for a PRD)')
    .option('--budget-tokens <count>', 'the most tokens to use')
    .option('--budget-time <duration>', 'stop after this long, such as 4h');
}

/** Where issues are, which branch their changes are for, and what may be changed. */
export function addLocalFlags(command: Command): Command {
  return command
    .option('--issue-source <source>', 'where issues are (default: detected)')
    .option('--issues-dir <path>', 'local issues (default: .autoresearch/issues)')
    .option('--target-branch <branch>', 'the branch to start from and merge into')
    .option(
      '--allow <glob>',
      'let agents change these protected paths or tests, or add what looks like a credential there (repeatable)',
      collect,
    );
}

/** The flags of the issue loop. */
export function addIssueFlags(command: Command): Command {
  addRunFlags(command)
    .option('--merge <policy>', 'auto, approve or never')
    .option('--plan <policy>', 'auto, always or never');
  addLocalFlags(command);
  for (const [key, flag] of PLATFORM_FLAGS) command.addOption(optionOf(key, flag));
  return command
    .option('--allow-test-changes', 'let agents remove or weaken existing tests')
    .option('--no-hard-gate', 'run no gate command; nothing is then merged unattended')
    .option('--no-ui-verify', 'check nothing in a browser')
    .addOption(new Option('--no-archive').hideHelp());
}
