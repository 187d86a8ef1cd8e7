import assert from 'node:assert';
import { paged, refuse } from './replies.js';

export const STATUSES = [
  { id: '100005', name: '待处理', stage: '1' },
  { id: '141230', name: '已取消', stage: '5' },
  { id: '100011', name: '待发布', stage: '3' },
  { id: '100014', name: '已完成', stage: '4' },
];

/** As the editor saves it. */
export const richText = (html) => JSON.stringify({ htmlValue: `<article>${html}</article>`, jsonMLValue: [] });

export function projexRoutes(hub) {
  const shown = ({ comments, needs, activities, ...item }) => ({ ...item, statusStageId: item.status.stage });
  const withItem = (handle) => (fields, key) => {
    const item = hub.items.find(({ id, serialNumber }) => key === id || (hub.readsSerials && key === serialNumber));
    return item ? handle(item, fields) : refuse(404, '工作项不存在');
  };
  const search = (fields) => {
    assert(fields.spaceId === 'p1' && fields.category, 'a search needs a project and a category');
    return paged(
      hub,
      hub.items.map((item) => ({ ...shown(item), description: null })),
      fields,
    );
  };
  const setStatus = (item, { status }) => {
    item.status = hub.statuses.find(({ id }) => id === status) ?? assert.fail(`no status ${status}`);
    return { status: 204 };
  };
  const relations = ({ needs }, { relationType }) => ({
    body: relationType === 'DEPEND_ON' ? needs.map(({ id }) => ({ relationType, resourceId: id })) : [],
  });
  const comment = (item, { content }) => ({ body: { id: hub.comment(item, 'runner', content) } });
  return {
    project: ['GET projex projects/p1', () => ({ body: { id: 'p1', customCode: 'CALC' } })],
    members: ['GET projex projects/p1/members', () => ({ body: hub.members.map((userId) => ({ userId })) })],
    'search items': ['POST projex workitems:search', search],
    item: ['GET projex workitems/*', withItem((item) => ({ body: shown(item) }))],
    status: ['PUT projex workitems/*', withItem(setStatus)],
    workflow: ['GET projex workitems/*/workflow', withItem(() => ({ body: { statuses: hub.statuses } }))],
    relations: ['GET projex workitems/*/relationRecords', withItem(relations)],
    activities: ['GET projex workitems/*/activities', withItem(({ activities = [] }) => ({ body: activities }))],
    comments: [
      'GET projex workitems/*/comments',
      withItem((item, page) => paged(hub, item.comments.toReversed(), page)),
    ],
    comment: ['POST projex workitems/*/comments', withItem(comment)],
  };
}
