import { fakeGitLab } from './fake/index.js';

const UPLOAD = `/uploads/${'a'.repeat(32)}/shot.png`;

/** See contracts/world.ts. */
export async function gitlabWorld(box, context) {
  const hub = await fakeGitLab(box, context);
  const issueOf = (id) => hub.issues.find(({ iid }) => iid === Number(id));
  const request = () => hub.mergeRequests.at(-1);
  const jobOf = ({ name, result, summary }) =>
    result === 'failure'
      ? { name, status: 'failed', failure_reason: 'script_failure', log: summary }
      : { name, status: result };
  const bySystem = (on, by, body) => hub.note(on, by, body, { system: true });
  return {
    hub,
    tokenVariable: 'GITLAB_TOKEN',
    issueUrl: (iid) => hub.pageOf('issues', { iid }),
    writeNames: {
      open: 'POST merge_requests',
      update: 'PUT merge_requests/*',
      merge: 'PUT merge_requests/*/merge',
      close: 'PUT issues/*',
      comment: 'POST issues/*/notes',
      recomment: 'PUT issues/*/notes/*',
    },
    file({ id, body, ...fields }) {
      const issue = hub.issue(Number(id), { description: body, ...fields });
      return {
        isOpen: () => issue.state === 'opened',
        reports: () => issue.notes.filter(({ system }) => !system).map(({ body }) => body),
      };
    },
    comment: (id, by, body) => hub.note(issueOf(id), by, body),
    label(id, username, name) {
      issueOf(id).labels = [name];
      issueOf(id).events.push({
        id: hub.nextId(),
        action: 'add',
        user: { username },
        label: { name },
        created_at: hub.now(),
      });
    },
    rewrite: (id, by, description) =>
      bySystem(Object.assign(issueOf(id), { description }), by, 'changed the description'),
    retitle: (id, by, title) =>
      bySystem(Object.assign(issueOf(id), { title }), by, `changed title from **a** to **${title}**`),
    block: (id, on) => issueOf(id).blockedBy.push(issueOf(on)),
    upload: (_id, bytes) => hub.downloads.set(UPLOAD, bytes) && UPLOAD,
    openChange(source_branch, description) {
      hub.repository.commit(source_branch, { 'theirs.txt': '' });
      hub.openRequest({ title: 'Theirs', description, source_branch, target_branch: 'main' });
    },
    setCi(checks) {
      hub.ci = ({ file, request }) => {
        const jobs = checks({ file, isChange: Boolean(request) }).map(jobOf);
        return jobs.length > 0 ? { jobs } : null;
      };
    },
    protect: (rules) => Object.assign(hub, { rules }),
    changes: () =>
      hub.mergeRequests.map(({ title, description, state }) => ({
        title: title.replace(/^Draft: /, ''),
        body: description,
        isDraft: title.startsWith('Draft: '),
        state: state === 'opened' ? 'open' : state,
      })),
    edit({
      title = request().title,
      body = request().description,
      isDraft = request().title.startsWith('Draft: '),
      ...fields
    }) {
      Object.assign(request(), fields, {
        title: title.replace(/^(Draft: )?/, isDraft ? 'Draft: ' : ''),
        description: body,
      });
    },
    review(by, verdict, body) {
      request().reviewers[by] = verdict === 'approval' ? 'approved' : 'requested_changes';
      if (verdict === 'approval') return request().approvals.push({ by, sha: hub.headOf(request()) });
      hub.note(request(), by, body);
      return bySystem(request(), by, 'requested changes');
    },
    remark: (by, body) => hub.note(request(), by, body),
    thread: (by, new_path, new_line, body) =>
      hub.note(request(), by, body, { resolvable: true, resolved: false, position: { new_path, new_line } }),
    resolve() {
      for (const note of request().notes) note.resolved = true;
    },
  };
}
