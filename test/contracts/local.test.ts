import { checkout } from './checkout.js';
import { trackerContract } from './tracker.js';

trackerContract(async ({ id, title, body }) => {
  const box = checkout();
  const file = `.autoresearch/issues/issue-${id}-task.md`;
  box.write({ [file]: `# ${title}\n\n${body}` });
  return { ...(await box.open()), reports: () => box.read(file).split('## autoresearch result').slice(1) };
});
