import { type Command, Option } from 'commander';

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** The flags of every command that pays agents. */
export function addRunFlags(command: Command): Command {
  return command
    .option('-a, --agents <names>', 'agents in turn order, such as claude,codex')
    .option('--detach', 'start, and return at once')
    .option('--budget-usd <dollars>', 'stop when this much has been spent')
    .option('--budget-tokens <count>', 'stop when this many tokens have been used')
    .option('--budget-time <duration>', 'stop after this long, such as 4h');
}

/** The flags of the issue loop. */
export function addIssueFlags(command: Command): Command {
  return addRunFlags(command)
    .option('--merge <policy>', 'auto, approve or never')
    .option('--plan <policy>', 'auto, always or never')
    .option('--issue-source <source>', 'where issues are (default: detected)')
    .option('--issues-dir <path>', 'local issues (default: .autoresearch/issues)')
    .option('--target-branch <branch>', 'the branch to start from and merge into')
    .option('--allow <glob>', 'let agents change these protected paths or tests (repeatable)', collect)
    .option('--allow-test-changes', 'let agents remove or weaken existing tests')
    .option('--no-hard-gate', 'run no gate command; nothing is then merged unattended')
    .addOption(new Option('--no-ui-verify').hideHelp())
    .addOption(new Option('--no-archive').hideHelp());
}
