import * as shlex from 'shlex';
import { describeProof } from '../domain/evidence/proof.js';
import { commandOf, groupOf } from '../domain/morning/asks.js';
import type { Item, ListedBatch, MergedItem, Morning, WaitingItem } from '../domain/morning/morning.js';
import { describeMorning, isQuiet } from '../domain/morning/morning.js';
import { sumOfSpends } from '../domain/morning/spending.js';
import { costCell, describeCost, describeSpend } from '../domain/run/spend.js';
import { count, oneLine } from '../domain/text/text.js';
import { badge, type Content, html, link, section, table } from './html.js';
import { document } from './page.js';

const TESTS_SHOWN = 3;
const KINDS = { issue: 'Issue', experiment: 'Experiment', batch: '', prd: 'PRD' };

const timeOf = (iso: string) => new Date(iso).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
const typed = (command: string) => html`<pre class="command">${command}</pre>`;
const list = (lines: Content[]) => lines.length > 0 && html`<ul>${lines.map((line) => html`<li>${line}</li>`)}</ul>`;

function card(item: Item, { project }: Morning, body: Content, more: Content[] = []): Content {
  const facts = [
    item.endedAt && timeOf(item.endedAt),
    ...more,
    item.runs.length > 1 && count(item.runs.length, 'run'),
    describeCost(item.spend),
    project === null && item.project,
    link(item.changeUrl),
  ].filter(Boolean);
  return html`<article><h3><span class="reason">${KINDS[item.kind]} ${item.issue}</span> ${item.title}</h3>${body}
<p class="facts">${facts.map((fact, index) => [index > 0 && ' · ', fact])}</p></article>`;
}

/** The reason starts with the status, which the badge shows. */
function statusLine({ status, why }: Item): Content {
  return html`<p>${badge(status)} ${why.replace(new RegExp(`^${status}\\b[:;,]? ?(and )?`), '')}</p>`;
}

function waiting(item: WaitingItem, morning: Morning): Content {
  const group = groupOf(item, morning.needsYou);
  const elsewhere = item.issue && !morning.project ? ` -p ${shlex.quote(item.project)}` : '';
  const all =
    group.length > 1 &&
    item === group[0] &&
    html`<article><h3>To merge the ${group.length} finished changes below at once</h3>${typed(commandOf(group) + elsewhere)}</article>`;
  return [all, card(item, morning, [statusLine(item), typed(item.command + elsewhere)])];
}

function merged(item: MergedItem, morning: Morning): Content {
  const tests = describeProof({ tests: item.proof, total: item.provenTests });
  const rest = tests.slice(TESTS_SHOWN);
  const proof =
    item.provenTests === 0
      ? html`<p>${badge('no proof')} No test was seen to fail without this change.</p>`
      : html`<p>${badge('proof')} ${count(item.provenTests, 'test')} went from failing to passing</p>
${list(tests.slice(0, TESTS_SHOWN))}${rest.length > 0 && html`<details><summary>The others</summary>${list(rest)}</details>`}`;
  const details = [
    ...(item.status === 'completed' ? [] : [['Note', item.why]]),
    ...item.doubts.map((doubt) => ['Doubt', doubt]),
    ...item.decisions.map((decision) => ['Chose', decision]),
    ...item.notes.map((note) => ['Note', note]),
  ].map(([name, text = '']) => html`<p><span class="reason">${name}:</span> ${oneLine(text, 400)}</p>`);
  return card(item, morning, [proof, details], [item.score !== null && `score ${item.score}`]);
}

function batchRow({ key, title, status, reason, notes, progress, startedAt }: ListedBatch): Content[] {
  const details = [reason ?? [], notes].flat().map((text) => html`<div class="reason">${oneLine(text, 400)}</div>`);
  const report = html`<div><code>autoresearch report ${key}</code></div>`;
  return [timeOf(startedAt), badge(status), progress, [title, details, report]];
}

function cost(morning: Morning, lists: [heading: string, items: Item[]][]): Content {
  const rows = lists
    .map(([heading, items]) => [heading, sumOfSpends(items.map(({ spend }) => spend))] as const)
    .filter(([, spend]) => spend.agentCalls > 0)
    .map(([heading, spend]) => [heading, describeSpend(spend)]);
  return rows.length > 0 && [html`<p>In all: ${describeSpend(morning.spend)}</p>`, table(['Work', 'Cost'], rows)];
}

export function morningReport(morning: Morning): string {
  const { project, since, until, needsYou, running, ended, batches, spend, problems } = morning;
  const title = `Report${project ? ` for ${project.split('/').at(-1)}` : ''}, ${timeOf(until)}`;
  const tiles = [
    ['needs-you', needsYou.length, needsYou.length === 1 ? 'needs you' : 'need you'],
    ['merged', morning.merged.length, 'merged'],
    ['running', running.length, 'still running'],
    ['cost', costCell(spend), spend.costIsPartial && spend.costUsd !== null ? 'or more spent' : 'spent'],
  ].map(([id, figure, label]) => html`<a href="#${id}"><strong>${figure}</strong> ${label}</a>`);
  const part = (id: string, heading: string, body: Content) => html`<div id="${id}">${section(heading, body)}</div>`;
  const plain = (item: Item) => card(item, morning, statusLine(item));
  const lists: [string, Item[]][] = [
    ['Merged', morning.merged],
    ['Needs you', needsYou],
    ['Still running', running],
    ['Also ended', ended],
  ];
  return document(title, [
    html`<h1>${title}</h1><p class="reason">Since ${timeOf(since)}, in ${project ?? 'all projects'}</p>`,
    isQuiet(morning) ? html`<p>${describeMorning(morning)}</p>` : html`<nav>${tiles}</nav>`,
    section('Gaps in this report', list(problems)),
    part(
      'needs-you',
      'Needs you',
      needsYou.map((item) => waiting(item, morning)),
    ),
    part('merged', 'Merged', [
      morning.merged.length > 0 &&
        html`<p class="reason">For a change's criteria and diff: <code>autoresearch report &lt;issue&gt;</code></p>`,
      morning.merged.map((item) => merged(item, morning)),
    ]),
    part('running', 'Still running', running.map(plain)),
    section(
      'Not started',
      table(
        ['Issue', 'Title', 'Why'],
        morning.notStarted.map(({ issue, title, why }) => [issue, title, why]),
      ),
    ),
    section('Also ended', ended.map(plain)),
    section('Batches and watches', table(['Started', 'Status', 'Issues', 'What'], batches.map(batchRow))),
    part('cost', 'Cost', cost(morning, lists)),
  ]);
}
