import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/adapters/browser/browser.js';
import { reportOf } from './seen.js';

test('a report shows before and after, each at full size on a click, and nothing in it scrolls sideways', async () => {
  const folder = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'pictures-'));
  const browser = await chromium.launch({
    executablePath: findBrowser(process.env),
    args: ['--disable-background-networking'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const picture = async (colour, width, height) => {
    await page.setViewportSize({ width, height });
    await page.setContent(`<body style="background: ${colour}">`);
    const path = join(folder, `${colour}.png`);
    await page.screenshot({ path });
    return path;
  };
  const [red, blue, tall] = [
    await picture('red', 1280, 800),
    await picture('blue', 1280, 800),
    await picture('green', 390, 2000),
  ];
  const name = `<script>document.title = "taken"</script>"><b>${'long'.repeat(12)}`;
  const flows = [{ name, source: 'agent', result: 'failed', why: name.repeat(9), steps: [{ click: name }] }];
  const screenshots = [
    { name: `flow ${name}`, viewport: 'desktop', path: blue, before: red },
    { name: 'page /', viewport: 'desktop', path: red, before: blue },
    { name: 'page /', viewport: 'phone', path: tall, before: tall },
  ];
  writeFileSync(
    join(folder, 'report.html'),
    reportOf([{ state: 'failed', why: name, flows, screenshots }], { text: name }),
  );
  await page.goto(`file://${folder}/report.html`);
  expect(await page.locator('script, b').count()).toBe(0);
  await page.locator('details').evaluateAll((all) => all.map((each) => each.setAttribute('open', '')));
  const shown = (name) => page.getByRole('img', { name, exact: true });

  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    const wide = await page
      .locator('html, body :not(svg *, input, label)')
      .evaluateAll((all) =>
        all
          .filter((each) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth > 0)
          .map((each) => each.tagName),
      );
    expect(wide).toEqual([]);
    expect((await shown('page /, phone, unchanged').locator('..').boundingBox()).height).toBeLessThan(520);
  }
  const [before, after] = [
    await shown('page /, desktop, before').boundingBox(),
    await shown('page /, desktop, after').boundingBox(),
  ];
  expect([after.y, after.x > before.x]).toEqual([before.y, true]);

  // This one only refers to the flow's copy.
  await shown('page /, desktop, after').click();
  const clip = { ...(await shown('page /, desktop, after').boundingBox()) };
  expect(clip).toMatchObject({ width: 1280, height: 800 });
  expect((await page.screenshot({ clip })).equals(readFileSync(red))).toBe(true);
  await page.mouse.click(600, 400);
  expect((await shown('page /, desktop, after').boundingBox()).width).toBe(after.width);
});
