// Pictures inside a report, which has no script and no other file.
import { readFileSync, statSync } from 'node:fs';
import type { ShownPicture } from '../domain/evidence/summary.js';
import { digest } from '../system/digest.js';
import { type Content, html } from './html.js';

/** In base64 that is 20 MB, which most mail servers take. */
const MOST_MEGABYTES = 15;
const MOST_BYTES = MOST_MEGABYTES * 1e6;
const PNG_START = '89504e470d0a1a0a0000000d49484452';
/** A picture is shown at this share of its size, up to about half of the page. */
const SCALE = 0.6;
const WIDEST_PX = 473;
const GAP_PX = 13;
const ABSENT_PX = 390;

const GONE = 'This picture is no longer on this machine.';
const LEFT_OUT = `Left out: a report holds up to ${MOST_MEGABYTES} MB of pictures.`;

interface Png {
  id: string;
  bytes: Buffer;
  width: number;
  height: number;
}

/** A string says why there is none. */
function pngAt(path: string): Png | string {
  try {
    if (statSync(path).size > MOST_BYTES) return LEFT_OUT;
    const bytes = readFileSync(path);
    if (bytes.toString('hex', 0, 16) !== PNG_START) return GONE;
    const id = `picture-${digest(bytes.toString('base64'), 16)}`;
    return { id, bytes, width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  } catch {
    return GONE;
  }
}

/** The pictures of one report. Each is embedded where it is first asked for, and referred to from anywhere else. */
export class Album {
  private readonly embedded = new Set<string>();
  private bytes = 0;

  /** Before and after side by side, at one scale. */
  pair({ name, viewport, path, before }: ShownPicture): Content {
    const [old, now] = [before === null ? null : pngAt(before), pngAt(path)];
    const isUnchanged = typeof now !== 'string' && typeof old !== 'string' && old?.id === now.id;
    const sides = [
      ...(old === null || isUnchanged ? [] : [{ side: 'before', png: old }]),
      { side: isUnchanged ? 'unchanged' : 'after', png: now },
    ];
    const known = sides.map(({ png }) => (typeof png === 'string' ? 0 : png.width));
    const widest = Math.max(...known) || ABSENT_PX;
    const widths = known.map((each) => each || widest);
    const scale = Math.min(SCALE, WIDEST_PX / widest);
    const width = Math.round(widths.reduce((sum, each) => sum + each * scale + GAP_PX, -GAP_PX));
    const columns = widths.map((each) => `minmax(0, ${each}fr)`).join(' ');
    const figures = sides.map(({ side, png }) => {
      const caption = [viewport, side].filter(Boolean).join(', ');
      return html`<figure><figcaption>${caption}</figcaption>${this.shown(png, `${name}, ${caption}`)}</figure>`;
    });
    return html`<div class="pair ${scale < SCALE && 'wide'}" style="--width: ${width}px; --columns: ${columns}">${figures}</div>`;
  }

  private shown(png: Png | string, label: string): Content {
    if (typeof png === 'string') return html`<div class="absent">${png}</div>`;
    const { id, bytes, width, height } = png;
    const isNew = !this.embedded.has(id);
    if (isNew && this.bytes + bytes.length > MOST_BYTES) return this.shown(LEFT_OUT, label);
    this.embedded.add(id);
    if (isNew) this.bytes += bytes.length;
    // An <img> cannot show another's data, but SVG can. The box, once ticked, has the style show it at full size.
    const image = isNew
      ? html`<image id="${id}" width="${width}" height="${height}" href="data:image/png;base64,${bytes.toString('base64')}"/>`
      : html`<use href="#${id}"/>`;
    return html`<label><input type="checkbox" aria-label="Full size"><span class="frame"><svg role="img" aria-label="${label}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${image}</svg></span></label>`;
  }
}
