import type { View } from '../domain/journal/view.js';
import { describeSpend } from '../domain/run/spend.js';
import { badge, type Content, Html, html } from './html.js';

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 960px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0 0 .3rem; } h2 { font-size: 1.15rem; border-bottom: 1px solid #d1d9e0; margin-top: 2rem; } h3 { font-size: 1rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; } dt { color: #59636e; } dd { margin: 0; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; } th { color: #59636e; font-weight: 500; text-align: left; }
th, td { padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #eef1f4; vertical-align: top; overflow-wrap: break-word; }
pre { background: #f6f8fa; padding: .8rem; overflow-x: auto; font-size: 12.5px; } summary { cursor: pointer; }
svg, img { max-width: 100%; height: auto; } img { border: 1px solid #d1d9e0; } figure { margin: 1rem 0; }
.versions { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 20rem), 1fr)); gap: 0 1.5rem; overflow-wrap: anywhere; }
.versions h4 { margin: .4rem 0; } .versions ul { list-style: none; padding: 0; } .versions li { margin: .4rem 0; } .reason { color: #59636e; }
.prose { white-space: pre-wrap; overflow-wrap: anywhere; max-height: 30rem; } section { overflow-x: auto; }
.badge { border-radius: 1em; padding: .1em .6em; font-size: .85em; white-space: nowrap; background: #eef1f4; }
.good, .added { background: #dafbe1; color: #116329; } .bad, .removed { background: #ffebe9; color: #a40e26; } .file { font-weight: 700; }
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
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>${view.title}</title><style>${new Html(STYLE)}</style></head>
<body><h1>${view.title}</h1><p>${badge(view.status)} ${view.reason}</p><dl>${list}</dl>${body}</body></html>
`.markup;
}
