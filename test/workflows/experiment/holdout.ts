import { readdirSync } from 'node:fs';

export const MARKER = 'unseen-marker';

const LOOKS = [
  'find . -type f -not -path "./.git/*" -exec cat {} +',
  'git log -p --all --reflog',
  'git cat-file --batch-all-objects --batch',
];

/** For a scripted agent: writes down all that these commands give it. */
export const search = (...more) =>
  `(${[...LOOKS, ...more].join('; ')}; true) > $(mktemp $SCRIPT_DIR/found-XXXXXX) 2>&1`;
export const SEARCH = search();

/** What each search gave. */
export const searched = (box) =>
  readdirSync(box.folder).flatMap((name) => (name.startsWith('found-') ? box.read(`../${name}`) : []));
