// What the browser saw: flows, and pictures before and after.
import { FLOW_SOURCES, playedIn, type ShownPicture, shownPicture } from '../domain/evidence/summary.js';
import type { Judgement } from '../domain/evidence/verdict.js';
import type { Entry } from '../domain/journal/entry.js';
import type { IssueView } from '../domain/loop/view.js';
import { describeStep } from '../domain/ui/flow.js';
import { titleOf } from '../domain/ui/look.js';
import type { PlayedFlow, UiReport } from '../domain/ui/report.js';
import { badge, type Content, html, section } from './html.js';
import { Album } from './pictures.js';

/** A flow's pictures are of where it ended. */
interface PageOrFlow {
  title: string;
  flow?: PlayedFlow;
  pictures: ShownPicture[];
}

const ORDER = ['failed', 'proof', 'page', 'known failure', 'passed'];
const rankOf = ({ flow }: PageOrFlow) => ORDER.indexOf(flow?.result ?? 'page');

function pagesAndFlows(flows: PlayedFlow[], pictures: ShownPicture[]): PageOrFlow[] {
  const played = flows.map((flow) => ({ title: titleOf({ kind: 'flow', name: flow.name }), flow }));
  const titles = played.map(({ title }) => title);
  const pages = [...new Set(pictures.map(({ name }) => name))].filter((name) => !titles.includes(name));
  return [...played, ...pages.map((title) => ({ title }))].map((each) => ({
    ...each,
    pictures: pictures.filter(({ name }) => name === each.title),
  }));
}

const pagesAndFlowsIn = ({ flows = [], screenshots }: Pick<UiReport, 'flows' | 'screenshots'>) =>
  pagesAndFlows(flows, screenshots.map(shownPicture));

function flowFacts({ source, steps = [], why }: PlayedFlow): Content {
  const items = steps.map((step) => html`<li><code>${describeStep(step)}</code></li>`);
  return html`<p class="reason">Source: ${FLOW_SOURCES[source]}.</p>${items.length > 0 && html`<ol>${items}</ol>`}${why && html`<pre>${why}</pre>`}`;
}

function shown(album: Album, ui: UiReport | undefined, seen: PageOrFlow[]): Content {
  const hint =
    seen.some(({ pictures }) => pictures.length > 0) &&
    html`<p class="reason">Before is the base, and after is the change. A flow is pictured where it ended. A tall picture scrolls; click one for its full size.</p>`;
  const each = seen
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map(
      ({ title, flow, pictures }) =>
        html`<div class="seen"><h3>${title} ${flow && badge(flow.result)}</h3>${flow && flowFacts(flow)}
<div class="viewports">${pictures.map((picture) => album.pair(picture))}</div></div>`,
    );
  return [ui && html`<p>${badge(ui.state)} ${ui.why}</p>`, hint, each];
}

/** The kept work, and for a run that did not complete, the last look that failed if that was at other work. */
export function browserSections(
  view: IssueView,
  { gate, review }: Judgement,
  gates: Extract<Entry, { type: 'gate' }>[],
): Content[] {
  const album = new Album();
  const last = gates.findLast(({ report }) => report.ui);
  const failed =
    view.status !== 'completed' && last?.report !== gate && last?.report.ui?.state === 'failed' && last.report.ui;
  // It has the first claim on the room for pictures.
  const ofFailed = failed && shown(album, failed, pagesAndFlowsIn(failed));
  const probes = playedIn(review).flatMap(({ flow, screenshots }) => pagesAndFlowsIn({ flows: [flow], screenshots }));
  // After `-c`, the gate may have run in an earlier run, whose history this is not.
  const kept = gate?.ui ? [...pagesAndFlowsIn(gate.ui), ...probes] : pagesAndFlows(view.flows, view.pictures);
  return [
    section('In the browser', shown(album, gate?.ui, kept)),
    section(`In the browser in round ${last?.round}, whose work was not kept`, ofFailed),
  ];
}
