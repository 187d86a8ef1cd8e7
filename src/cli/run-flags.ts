import { type Command, Option } from 'commander';

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** A command may follow its run for hours, and until it has a title anyone on the machine can read its arguments. */
function outOfProcessList(token: string): string {
  process.title = 'autoresearch';
  return token;
}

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
    .option('--space <code>', 'the iCafe space')
    .option('--codeup-token <token>', 'a Yunxiao token; CODEUP_TOKEN is safer', outOfProcessList)
    .option('--codeup-org <id>', 'the Yunxiao organisation (default: from the remote)')
    .option('--codeup-repo <id>', 'the Codeup repository (default: from the remote)')
    .addOption(new Option('--codeup-branch <branch>').hideHelp())
    .addOption(new Option('--codeup-ak-id <id>').hideHelp())
    .addOption(new Option('--codeup-ak-secret <secret>').hideHelp())
    .option('--allow <glob>', 'let agents change these protected paths or tests (repeatable)', collect)
    .option('--allow-test-changes', 'let agents remove or weaken existing tests')
    .option('--no-hard-gate', 'run no gate command; nothing is then merged unattended')
    .option('--no-ui-verify', 'check nothing in a browser')
    .addOption(new Option('--no-archive').hideHelp());
}
