import type { Criterion } from '../issue/issue.js';
import { bullets, fenced } from '../text/text.js';
import type { FlowSource, SourcedFlow } from '../ui/flow.js';
import { MOST_AGENT_FLOWS, MOST_FLOW_PROBES } from '../ui/flow-list.js';
import { STEP_GUIDE } from '../ui/read-flows.js';
import type { PlayedFlow, Screenshot, UiReport } from '../ui/report.js';
import type { UiSettings } from '../ui/settings.js';
import { numbered, section } from './frame.js';

/** What agents are told of the UI gate. */
export interface UiMaterial {
  settings: UiSettings;
  /** Null while the gate is off. An agent's flows would turn it on. */
  flows: SourcedFlow[] | null;
  criteria: Criterion[];
  /** Paths that agents can read. */
  designs: string[];
}

const TEST_CONVENTION = `What no flow can see, such as a canvas, is tested in \`test.html\`, at the top of the project or in \`public/\`, so that it is served at /test.html. It should exercise the real code, through its scripts or an iframe. When all its tests have finished, it sets, once:
\`window.testResults = [{ name: 'the ball bounces', passed: false, error: 'y was 12' }, …]\`
A failed test, or no result, is red.`;

const EXAMPLE =
  '"flows":{"rename a file":[{"go":"/files"},{"click":"Rename"},{"type":"notes","into":"Name"},{"press":"Enter"},{"expect":"notes"}]}';

const GIVE_FLOWS = `If your change alters what a page shows or does, add flows to your answer that use it as a person would, up to ${MOST_AGENT_FLOWS}:

\`${EXAMPLE}\`

They are played on your change and on the base. One that fails on the base and passes now is proof; one that fails now is red. A criterion about the screen is not met until a flow or a picture shows it, and a picture is taken where each flow ends. A flow may be played more than once against the same server, so it should make the data that it needs. To try yours, put them in a file outside the project and run the check with \`--flows <file>\`.`;

const CHANGE_FLOWS =
  'They stay as they are unless you answer otherwise. A flow of the same name replaces one, and `[]` removes it. A replaced flow is still played, and the reviewer is asked about it if it still fails.';

const SOURCES: Record<FlowSource, string> = {
  config: "the owner's",
  issue: "the issue's",
  agent: "an agent's",
  dropped: "an agent's, since replaced",
  probe: "a reviewer's",
};

const RESULTS: Record<PlayedFlow['result'], string> = {
  proof: 'fails on the base, and passes now',
  passed: 'passes, and is no proof of this change',
  failed: 'fails',
  'known failure': 'fails, as it does on the base',
};

function howItIsServed({ start, static: folder }: UiSettings): string {
  if (start) return `runs \`${start}\`, which must listen on $PORT`;
  if (folder) return `serves the files in \`${folder}\``;
  return "runs package.json's `dev` or `start` script, which must listen on $PORT, or else serves `index.html` and the files beside it";
}

function gateText(settings: UiSettings): string {
  const pages = settings.pages?.join(', ') ?? 'the front page';
  const widths = settings.viewports.map(({ width }) => width).join(' or ');
  const hosts = ['the app', ...settings.reach].join(', ');
  const login = settings.login ? ' Pages and flows start signed in.' : '';
  return `After the other gates, the \`ui\` gate ${howItIsServed(settings)}. It opens ${pages} in Chromium, and the reviewer sees pictures. These are red: an app that does not start, an uncaught error, a script or stylesheet that does not load, and a page that scrolls sideways where the base did not, at a width of ${widths} px. The browser reaches only ${hosts}, so load nothing from other hosts.${login}`;
}

function flowList(flows: SourcedFlow[], sources: FlowSource[], advice: string): string {
  const lines = flows.flatMap(({ name, steps, source, problem }) =>
    sources.includes(source) ? `${JSON.stringify(name)}: ${problem ? '(cannot be read)' : JSON.stringify(steps)}` : [],
  );
  return lines.length > 0 ? `${fenced(lines.join('\n'))}\n\n${advice}` : '';
}

export function uiForWriter({ settings, flows, criteria, designs }: UiMaterial): string[] {
  const how = section('Flows', `${GIVE_FLOWS}\n\n${STEP_GUIDE}`);
  if (!flows) return [...how, ...section('The UI gate, for changes to pages', gateText(settings))];
  const fixed = 'You cannot change these, and need not repeat them. If one cannot be right, ask the owner.';
  return [
    ...section('The UI gate', `${gateText(settings)}\n\n${TEST_CONVENTION}`),
    ...how,
    ...section("The owner's flows, which must work", flowList(flows, ['issue', 'config'], fixed)),
    ...section('Flows that agents have given so far', flowList(flows, ['agent'], CHANGE_FLOWS)),
    ...section('Visual criteria', numbered(criteria)),
    ...section('Design images', bullets(designs)),
  ];
}

function describeScreenshot({ name, viewport, path, before, isUnchanged, isResized }: Screenshot): string {
  const onBase = isUnchanged ? ' (the same on the base)' : before ? `\n  before: ${before}` : '';
  const resized = isResized ? ' (only resized: the steps could not all be taken at this size)' : '';
  return `${name}${viewport ? `, ${viewport}` : ''}: ${path}${resized}${onBase}`;
}

export function screenshotList(report: UiReport | undefined): string {
  return bullets(report?.screenshots.map(describeScreenshot) ?? []);
}

export function uiForReviewer({ flows, criteria, designs }: UiMaterial, report: UiReport): string[] {
  const look =
    "A browser took these of this change; a flow's is of its end. Open each one, and judge what a user would see by them. `before` is the base, as far as the flow got there. Styles, fonts and images from hosts that the browser was kept from are missing in both.";
  const ask = 'Answer these in `criteria` too, yes or no, by what you see.';
  const played = (report.flows ?? []).map(({ name, source, result }) => {
    const steps = flows?.find((flow) => flow.name === name)?.steps;
    return `${JSON.stringify(name)} (${SOURCES[source]}) ${RESULTS[result]}: ${JSON.stringify(steps ?? [])}`;
  });
  return [
    ...section('Flows that were played', bullets(played) || 'None, so nobody has used the pages.'),
    ...section('Screenshots', `${look}\n\n${screenshotList(report)}`),
    ...section('Design images', bullets(designs)),
    ...section('Visual criteria', criteria.length > 0 ? `${ask}\n\n${numbered(criteria)}` : ''),
    ...section('Steps for flows of your own', STEP_GUIDE),
  ];
}

export const UI_REVIEW_ANSWER = `Give each criterion \`"screen":true\` if it is about what a page shows or does, and else \`false\`. For those that are, \`"seen"\` is the name of the flow, or the picture's file, that shows it met. A picture shows how a page looks; only a flow shows what a control does. Where nothing shows it, leave \`seen\` empty, and it goes back to be shown.
To try something yourself, add \`"flows":[{"name":"…","steps":[…]}]\`: up to ${MOST_FLOW_PROBES}. They are played if the review would pass. You may cite them in \`seen\`, and one that fails goes to the fixer.`;
