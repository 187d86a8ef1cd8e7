import type { Criterion } from '../issue/issue.js';
import { bullets } from '../text/text.js';
import type { UiReport } from '../ui/report.js';
import type { UiSettings } from '../ui/settings.js';
import { numbered, section } from './frame.js';

/** What agents are told of the UI gate, when it is on. */
export interface UiMaterial {
  settings: UiSettings;
  criteria: Criterion[];
  /** Paths that agents can read. */
  designs: string[];
}

const TEST_CONVENTION = `Put tests that need a browser in \`test.html\`, at the top of the project or in \`public/\`, so that it is served at /test.html. It should exercise the real code, through its scripts or an iframe. When all its tests have finished, it sets, once:
\`window.testResults = [{ name: 'the ball bounces', passed: false, error: 'y was 12' }, …]\`
A failed test, or no result, is red.`;

function howItIsServed({ start, static: folder }: UiSettings): string {
  if (start) return `runs \`${start}\`, which must listen on $PORT`;
  if (folder) return `serves the files in \`${folder}\``;
  return "runs package.json's `dev` or `start` script, which must listen on $PORT, or else serves `index.html` and the files beside it";
}

export function uiForWriter({ settings, criteria, designs }: UiMaterial): string[] {
  const pages = settings.pages?.join(', ') ?? 'the front page';
  const flows = Object.entries(settings.flows).map(([name, steps]) => `${name}: ${JSON.stringify(steps)}`);
  const gate = `After the other gates, the \`ui\` gate ${howItIsServed(settings)}. It opens ${pages} in Chromium, and the reviewer sees screenshots. An app that does not start, an uncaught error, or a script or stylesheet that does not load is red.`;
  return [
    ...section('The UI gate', `${gate}\n\n${TEST_CONVENTION}`),
    ...section('User flows that must work', bullets(flows)),
    ...section('Visual criteria', numbered(criteria)),
    ...section('Design images', bullets(designs)),
  ];
}

export function screenshotList(report: UiReport | undefined): string {
  return bullets(report?.screenshots.map(({ name, path }) => `${name}: ${path}`) ?? []);
}

export function uiForReviewer({ criteria, designs }: UiMaterial, report: UiReport): string[] {
  if (report.state === 'not checked') return section('The UI was not checked', `No page was opened: ${report.why}`);
  const look = 'A browser took these of this change. Open each one, and judge what a user would see by them.';
  const ask =
    'Answer these in `criteria` too, yes or no, with what you see as evidence. What you cannot see is not met.';
  return [
    ...section('Screenshots', `${look}\n\n${screenshotList(report)}`),
    ...section('Design images', bullets(designs)),
    ...section('Visual criteria', criteria.length > 0 ? `${ask}\n\n${numbered(criteria)}` : ''),
  ];
}
