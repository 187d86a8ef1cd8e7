const ok = (data = {}) => ({ status: 'OK', message: '操作成功', data });
const refuse = (message) => ({ status: 'ERROR', message });

/** Each command's flags, and what it prints. `push` is git's, with Gerrit's rules. */
export function icodeCommands(hub) {
  const { repository } = hub;
  const headOf = (review) => review.patchSets.at(-1);
  const treeOf = (review) => repository.mergedTree(repository.tip(review.branch), headOf(review));
  const onReview = (more, handle) => [
    `change-number output ${more}`,
    (flags) => handle(hub.reviews[flags['change-number'] - 1], flags),
  ];

  const push = ({ commit, ref }) => {
    const branch = ref.replace('refs/for/', '');
    if (repository.git('rev-list', '--count', `${branch}..${commit}`) !== '1')
      return { problem: 'squash commits first' };
    const message = repository.git('log', '-1', '--format=%B', commit);
    const changeId = /^Change-Id: (I[\da-f]{40})$/m.exec(message.split('\n\n').at(-1))?.[1];
    if (!changeId) return { problem: 'missing Change-Id in message footer' };
    const known = hub.reviews.find((each) => each.changeId === changeId && each.branch === branch);
    if (known && known.status !== 'NEW') return { problem: `change ${known.number} closed` };
    if (known?.patchSets.includes(commit)) return { problem: 'no new changes' };
    if (!known) hub.reviews.push({ number: hub.reviews.length + 1, changeId, branch, status: 'NEW', patchSets: [] });
    hub.addPatchSet(Object.assign(known ?? hub.reviews.at(-1), { subject: message.split('\n')[0] }), commit);
    return ok();
  };
  const list = ({ status, 'start-from': start }) => {
    const all = hub.reviews.filter((review) => review.status === status);
    const end = Number(start) + hub.pageSize;
    const changes = all.slice(start, end).map(({ number, branch, subject }) => ({ _number: number, branch, subject }));
    return ok({ changes, hasMore: end < all.length });
  };
  const info = (review) => {
    const { status, branch, changeId, votes } = review;
    const labels = { 'Code-Review': { all: votes } };
    return ok({
      status,
      branch,
      changeId,
      labels,
      current_revision: headOf(review),
      mergeable: Boolean(treeOf(review)),
    });
  };
  const score = (review, flags) => {
    if (hub.needsReview) return refuse('无合入权限');
    review.votes.push({ username: 'runner', value: Number(flags.score) });
    return ok();
  };
  const submit = (review) => {
    if (review.status !== 'NEW' || !review.votes.some(({ value }) => value === 2)) return refuse('未通过评审，需要 +2');
    if (!treeOf(review)) return refuse('存在冲突');
    // As the cherry-pick strategy does.
    const message = `${repository.git('log', '-1', '--format=%B', headOf(review))}\nReviewed-by: runner`;
    hub.addPatchSet(review, repository.land(review.branch, treeOf(review), message, [repository.tip(review.branch)]));
    review.status = 'MERGED';
    return ok();
  };
  const checks = (review) => ok(hub.ci({ file: (path) => repository.file(headOf(review), path) }));
  return {
    push: ['commit ref', push],
    'api check_repo_permission': ['repo output', ({ repo }) => ok(repo === 'baidu/acme/calc')],
    'api get_repo_reviews': ['repo status start-from output', list],
    'api get_review_info': onReview('', info),
    'api get_machine_check': onReview('', checks),
    'api set_review_score': onReview('repo score', score),
    'api submit_review': onReview('repo', submit),
  };
}
