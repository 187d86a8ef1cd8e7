import cliTruncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import wrapAnsi from 'wrap-ansi';
import type { Autoresearch, RunRecord } from '../../client.js';
import { outputOf } from '../render/job-output.js';
import { printable } from '../render/printable.js';
import { progressLines } from '../render/progress.js';
import { advance, FRAME_MS, panelOf, type Scene } from './panel.js';

const CHILDREN_EVERY_MS = 1000;

/** The width of a line's time of day. */
const MARGIN = 10;

/** Wraps at words, and keeps the margin clear. */
function hanging(line: string, columns: number): string {
  const indent = Math.max(MARGIN, line.search(/\S/));
  const wrapped = wrapAnsi(line.slice(indent), Math.max(20, columns - indent - 1), { hard: true });
  return line.slice(0, indent) + wrapped.replaceAll('\n', `\n${' '.repeat(indent)}`);
}

/** Follows a run in a terminal: its steps scroll by, above a panel that says what is happening now. */
export async function followLive(
  client: Autoresearch,
  record: RunRecord,
  terminal: NodeJS.WriteStream,
): Promise<RunRecord> {
  const startedAt = record.startedAt.getTime();
  const scene: Scene = {
    view: record.view,
    startedAt,
    stepSince: startedAt,
    doing: '',
    gates: [],
    scores: [],
    children: [],
  };
  // The cursor stays, because Ctrl-C and kill -9 must leave the terminal as it was.
  const panel = createLogUpdate(terminal, { showCursor: true });
  let output: (() => Iterable<string>) | undefined;

  const draw = () => {
    for (const line of output?.() ?? []) scene.doing = line;
    panel(
      panelOf(scene, Date.now())
        .map((line) => cliTruncate(line, (terminal.columns || 80) - 1))
        .join('\n'),
    );
  };
  const lookAtChildren = async () => {
    if (scene.view.kind !== 'batch') return;
    const records = await Promise.all(scene.view.active.map(({ run }) => client.status(run).catch(() => null)));
    scene.children = records.flatMap((child) => child?.view ?? []);
  };
  const timers = [setInterval(draw, FRAME_MS), setInterval(lookAtChildren, CHILDREN_EVERY_MS)];
  try {
    return await client.follow(record, (moment) => {
      const { entry, view } = moment;
      advance(scene, moment);
      if (entry.type === 'job') output = outputOf(client.home, view.key, entry);
      // A step's start is in the panel, so only its end needs a line.
      const lines = entry.type === 'job' ? [] : progressLines(moment);
      if (lines.length === 0) return;
      panel.clear();
      for (const line of lines) terminal.write(`${hanging(printable(line), terminal.columns || 80)}\n`);
      draw();
    });
  } finally {
    for (const timer of timers) clearInterval(timer);
    panel.clear();
  }
}
