import { expect, test } from 'vitest';
import {
  escapeHtml,
  htmlOfMarkdown,
  markdownOfHtml,
  markdownOfRichText,
} from '../../../../src/adapters/platforms/common/rich-text.js';
import { parseIssue } from '../../../../src/domain/issue/parse.js';

const INPUTS = '<ul><li><input type="checkbox"> a_b &lt; 2</li><li><input type="checkbox" checked>登录</li></ul>';

test.each([
  ['inputs', INPUTS],
  ['inputs, escaped again', escapeHtml(INPUTS)],
  ['inputs, escaped twice more', escapeHtml(escapeHtml(INPUTS))],
  ['inputs in paragraphs', '<p><input type="checkbox"/>a_b &lt; 2</p><p><input type="checkbox"/>&nbsp;登录</p>'],
  ['marked items', '<ol><li data-checked="false"><p>a_b &lt; 2</p></li><li data-list="checked">登录</li></ol>'],
  ['a marked list', '<ul data-checked="false"><li>a_b &lt; 2</li><li>登录</li></ul>'],
  [
    'labelled inputs',
    '<ul><li data-checked="false"><label><input type="checkbox"></label><div><p>a_b &lt; 2</p></div><ul><li>[x] 登录</li></ul></li></ul>',
  ],
  ['typed boxes after a typed tag', '<p>&lt;!-- note<br>- [ ] a_b &lt; 2<br>- [x] 登录</p>'],
  ['plain text', '- [ ] a_b &lt; 2\n- [x] 登录'],
])('checkboxes written as %s become criteria', (_, html) => {
  const { criteria } = parseIssue('1', markdownOfHtml(html), 'Title');
  expect(criteria.map(({ text }) => text)).toEqual(['a_b < 2', '登录']);
});

test('keeps code and tables, and drops scripts and embedded images', () => {
  const html =
    '<script>x()</script><pre><code>a &lt; b\n  c</code></pre><table><tr><th>in</th><th>out</th></tr><tr><td><p>1</p></td><td>2</td></tr></table><img src="data:image/png;base64,AAAA">';
  expect(markdownOfHtml(html)).toBe('```\na < b\n  c\n```\n\n| in | out |\n| 1 | 2 |\n\n(an image)');
});

test('rich text is told from Markdown that mentions a tag or is JSON', () => {
  expect(markdownOfRichText(JSON.stringify({ htmlValue: '<p><b>bold</b></p>' }))).toBe('**bold**');
  for (const markdown of ['Close `</div>`\n\n- [ ] and &lt;', '{"price":1}'])
    expect(markdownOfRichText(markdown)).toBe(markdown);
});

test('a comment carries no tag, image or script link of its text', () => {
  const html = htmlOfMarkdown(
    '**a** <img src=x> `<b>` ![i](http://x/y) [l](javascript:x) https://x/1\n\n<script>x</script>',
  );
  expect(html).toBe(
    '<p><strong>a</strong> &lt;img src=x&gt; <code>&lt;b&gt;</code> i l <a href="https://x/1">https://x/1</a></p>\n&lt;script&gt;x&lt;/script&gt;',
  );
});

test.each([
  ['elements', (size) => '<p>a</p>'.repeat(size * 100)],
  ['depth', (size) => `${'<div>'.repeat(size)}a${'</div>'.repeat(size)}`],
])('rich text is read up to the limit on its %s, and refused past it', (_, html) => {
  expect(markdownOfHtml(html(200))).toMatch(/^a/);
  expect(() => markdownOfHtml(html(201))).toThrow('more than 20000 elements, or nests them more than 200 deep');
});
