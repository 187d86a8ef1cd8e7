// The files that have a system's service manager start a home's service. They hold paths, and never a secret.
import { join } from 'node:path';
import { UserError } from '../domain/text/problems.js';

export interface Unit {
  /** The home's folder. */
  dir: string;
  /** Node, and the file of the `autoresearch` command. */
  program: string[];
}

const START = ['service', 'boot'];
const RETRY_S = 30;

function plain(text: string): string {
  if (!/\p{Cc}/u.test(text)) return text;
  throw new UserError({
    cause: `The path ${JSON.stringify(text)} holds a control character, which a service manager cannot be given.`,
    fix: 'Use a folder with a plainer name.',
  });
}

const quoted = (text: string) => `"${plain(text).replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

/** systemd refuses some characters in a program's path that it takes in an argument, so a shell passes it on. */
function commandLine(words: string[]): string {
  return `/bin/sh -c ${['exec "$0" "$@"', ...words].map((word) => quoted(word).split('$').join('$$')).join(' ')}`;
}

export function systemdUnit({ dir, program }: Unit): string {
  return `[Unit]
Description=autoresearch
# A home that has been deleted is not made again.
ConditionPathExists=${plain(join(dir, 'home.json')).replaceAll('%', '%%')}

[Service]
Environment=${quoted(`AUTORESEARCH_HOME=${dir}`)}
ExecStart=${commandLine([...program, ...START])}
ExecStop=${commandLine([...program, 'service', 'stop'])}
# The command ends once the service runs, which from then on looks after itself.
Type=oneshot
RemainAfterExit=yes
Restart=on-failure
RestartSec=${RETRY_S}
# Agents and gates go on when the unit is stopped, and when one of them runs out of memory.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

const xmlString = (text: string) =>
  `<string>${plain(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

/** Without `Interactive`, launchd throttles the processor and disk use of the service, and so of every gate. */
export function launchdAgent(label: string, { dir, program }: Unit): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(label)}
  <key>ProgramArguments</key>
  <array>${[...program, ...START].map(xmlString).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict><key>AUTORESEARCH_HOME</key>${xmlString(dir)}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key>
  <dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RETRY_S}</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${xmlString(join(dir, 'service/boot.log'))}
</dict>
</plist>
`;
}
