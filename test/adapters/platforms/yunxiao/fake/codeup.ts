import assert from 'node:assert';
import { paged, refuse } from './replies.js';

const ID = 42;

export function codeupRoutes(hub) {
  const { repository } = hub;
  const ciOn = (sha) => ({ runs: [], statuses: [], ...hub.ci({ file: (path) => repository.file(sha, path) }) });
  const headOf = (request) => {
    const tip = request.state === 'opened' && !request.lags && repository.tip(request.sourceBranch);
    if (tip && tip !== request.versions.at(-1)) request.versions.push(tip);
    return request.versions.at(-1);
  };
  const treeOf = (request) => repository.mergedTree(repository.tip(request.targetBranch), headOf(request));
  const shown = (request) => {
    const open = request.title.startsWith('WIP') ? 'UNDER_DEV' : 'UNDER_REVIEW';
    const required = ciOn(headOf(request)).required ?? true;
    return {
      ...request,
      status: request.state === 'opened' ? open : request.state.toUpperCase(),
      sourceCommitId: request.state === 'opened' ? headOf(request) : null,
      conflictCheckStatus: treeOf(request) ? 'NO_CONFLICT' : 'HAS_CONFLICT',
      allRequirementsPass: required && !hub.needsReview,
      todoList: {
        requirementCheckItems: [
          { itemType: 'CI_CHECK', pass: required },
          { itemType: 'REVIEWER_APPROVED_CHECK', pass: !hub.needsReview },
        ],
      },
    };
  };
  const inRepository =
    (handle) =>
    (fields, key, ...rest) =>
      [hub.path, String(ID)].includes(key) ? handle(fields, ...rest) : refuse(404, '代码库不存在');
  const onRequest = (line, handle) => [
    line.replace(' ', ' codeup repositories/*/changeRequests/*'),
    inRepository((fields, id) => handle(hub.requests[id - 1], fields)),
  ];

  const list = ({ projectIds, state, ...page }) => {
    assert.equal(projectIds, String(ID));
    const found = hub.requests.filter((request) => !state || request.state === state);
    const brief = found.map(({ localId, sourceBranch, targetBranch }) => ({ localId, sourceBranch, targetBranch }));
    return paged(hub, brief, page);
  };
  const create = (fields) => {
    assert(fields.sourceProjectId === ID && fields.targetProjectId === ID && repository.tip(fields.sourceBranch));
    assert(fields.title.length <= 256 && fields.description.length <= 10_000, 'the text is too long');
    const localId = hub.requests.length + 1;
    const detailUrl = `https://codeup.aliyun.com/${hub.path}/change/${localId}`;
    hub.requests.push({ ...fields, localId, detailUrl, state: 'opened', versions: [], reviewers: [], remarks: [] });
    return { body: shown(hub.requests.at(-1)) };
  };
  const merge = (request, { mergeType, mergeMessage }) => {
    assert.equal(mergeType, 'squash');
    request.lags = false;
    if (request.state !== 'opened' || !treeOf(request)) return refuse(400, '合并请求无法合并');
    repository.land(request.targetBranch, treeOf(request), mergeMessage, [repository.tip(request.targetBranch)]);
    request.state = 'merged';
    return { body: shown(request) };
  };
  const patches = ({ versions }) => ({
    body: [
      { commitId: repository.tip('main'), versionNo: 99, relatedMergeItemType: 'MERGE_TARGET' },
      ...versions.map((commitId, index) => ({ commitId, versionNo: index + 1, relatedMergeItemType: 'MERGE_SOURCE' })),
    ],
  });
  const runs = ({ ref, ...page }) => {
    const all = ciOn(ref).runs.map((run, id) => ({ id, status: run.conclusion ? 'completed' : 'in_progress', ...run }));
    return paged(hub, all, page);
  };
  return {
    repository: ['GET codeup repositories/*', inRepository(() => ({ body: { id: ID, defaultBranch: 'main' } }))],
    runs: ['GET codeup repositories/*/checkRuns', inRepository(runs)],
    statuses: [
      'GET codeup repositories/*/commits/*/statuses',
      inRepository((page, sha) => paged(hub, ciOn(sha).statuses, page)),
    ],
    list: ['GET codeup changeRequests', list],
    create: ['POST codeup repositories/*/changeRequests', inRepository(create)],
    request: onRequest('GET ', (request) => ({ body: shown(request) })),
    update: onRequest('PUT ', (request, fields) => Object.assign(request, fields) && { body: { result: true } }),
    patches: onRequest('GET /diffs/patches', patches),
    merge: onRequest('POST /merge', merge),
    'search remarks': onRequest('POST /comments/list', ({ remarks }, { commentType }) => ({
      body: remarks.filter(({ filePath }) => Boolean(filePath) === (commentType === 'INLINE_COMMENT')),
    })),
  };
}
