const IMAGE = /!\[[^[\]\n]{0,500}\]\(<?([^\s()<>]{1,2000})|<img src="([^"]{1,2000})"/g;
const MOST_IMAGES = 10;

export interface IssueImage {
  address: string;
  /** Where its copy is. Null where it could not be fetched. */
  path: string | null;
}

/** The addresses of the first images in an issue, as they are written. */
export function imagesIn(body: string): string[] {
  const addresses = [...body.matchAll(IMAGE)].map(([, inMarkdown, inHtml]) => inMarkdown ?? inHtml ?? '');
  return [...new Set(addresses)].slice(0, MOST_IMAGES);
}
