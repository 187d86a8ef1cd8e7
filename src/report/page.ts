import type { View } from '../domain/journal/view.js';
import { describeSpend } from '../domain/run/spend.js';
import { badge, type Content, Html, html } from './html.js';

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 960px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; margin: 0 0 .3rem; } h2 { font-size: 1.15rem; border-bottom: 1px solid #d1d9e0; margin-top: 2rem; } h3 { font-size: 1rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; } dt { color: #59636e; } dd { margin: 0; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; } th { color: #59636e; font-weight: 500; text-align: left; }
th, td { padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #eef1f4; vertical-align: top; }
.long { overflow-wrap: anywhere; min-width: 9rem; } td pre { margin: .3rem 0; }
pre { background: #f6f8fa; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 12.5px; } summary { cursor: pointer; }
svg { max-width: 100%; height: auto; }
.versions { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 20rem), 1fr)); gap: 0 1.5rem; overflow-wrap: anywhere; }
.versions h4 { margin: .4rem 0; } .versions ul { list-style: none; padding: 0; } .versions li { margin: .4rem 0; } .reason { color: #59636e; }
.prose { max-height: 30rem; overflow-y: auto; }
.badge { border-radius: 1em; padding: .1em .6em; font-size: .85em; white-space: nowrap; background: #eef1f4; }
.good, .added { background: #dafbe1; color: #116329; } .bad, .removed { background: #ffebe9; color: #a40e26; } .file { font-weight: 700; }
.seen { border-top: 1px solid #eef1f4; padding-bottom: 1rem; } .seen h3 { margin-bottom: .2rem; } .seen p, .seen ol { margin: .2rem 0; }
.seen h3 .badge { font-weight: 400; } .seen pre { margin: .5rem 0; max-height: 14rem; overflow-y: auto; }
.viewports { display: flex; flex-wrap: wrap; gap: .8rem 2rem; margin-top: .6rem; align-items: start; }
.pair { display: grid; grid-template-columns: var(--columns); gap: .5rem .8rem; width: min(100%, var(--width)); align-items: start; }
figure { margin: 0; } figcaption { color: #59636e; font-size: .85em; } figure input { position: fixed; top: 0; opacity: 0; }
.frame { display: block; max-height: 32rem; overflow-y: auto; border: 1px solid #d1d9e0; cursor: zoom-in; } .frame svg { display: block; width: 100%; }
:focus-visible + .frame { outline: 2px solid #0969da; } .absent { padding: 1rem .6rem; border: 1px dashed #d1d9e0; color: #59636e; font-size: .85em; }
:checked + .frame { position: fixed; inset: 0; z-index: 1; max-height: none; overflow: auto; border: 0; padding: 1rem 0; background: #1f2328e6; cursor: zoom-out; }
:checked + .frame svg { width: auto; max-width: none; margin: auto; }
nav { display: grid; grid-template-columns: repeat(4, 1fr); gap: .8rem; } nav strong { display: block; font-size: 1.6rem; color: #1f2328; }
nav a { border: 1px solid #d1d9e0; border-radius: 6px; padding: .5rem .9rem; color: #59636e; text-decoration: none; }
article { padding: .6rem 0; border-bottom: 1px solid #eef1f4; overflow-wrap: anywhere; } article h3, article p, article ul { margin: .15rem 0; }
article h3 .reason { font-weight: 400; margin-right: .3rem; } article ul, article summary, .facts { font-size: .9em; } .facts { color: #59636e; }
.command { margin: .3rem 0; padding: .4rem .7rem; font-size: 13.5px; user-select: all; }
@media (max-width: 760px) {
  nav { grid-template-columns: 1fr 1fr; }
  h1 { font-size: 1.3rem; } svg text { font-size: 17px; }
  .pair.wide { grid-template-columns: minmax(0, 1fr); } .long { min-width: 0; }
  .stacks, .stacks tbody, .stacks tr { display: block; } .stacks thead, .stacks td:empty { display: none; }
  .stacks tr { padding: .4rem 0; border-bottom: 1px solid #d1d9e0; }
  .stacks td { display: block; position: relative; border: 0; padding: .1rem 0 .1rem 6.5rem; overflow-wrap: anywhere; }
  .stacks td::before { content: attr(data-heading); position: absolute; left: 0; width: 6rem; color: #59636e; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
}
`;

/** Nothing in a report can run or be fetched, whatever it holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export function page(view: View, facts: [string, Content][], body: Content): string {
  const all: [string, Content][] = [
    ['Run', view.run],
    ...facts,
    ['Spent', describeSpend(view)],
    ...view.notes.map((note): [string, Content] => ['Note', note]),
  ];
  const list = all
    .filter(([, value]) => value !== null && value !== '')
    .map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`);
  return document(
    view.title,
    html`<h1>${view.title}</h1><p>${badge(view.status)} ${view.reason}</p><dl>${list}</dl>${body}`,
  );
}

export function document(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>${title}</title><style>${new Html(STYLE)}</style></head>
<body>${body}</body></html>
`.markup;
}
