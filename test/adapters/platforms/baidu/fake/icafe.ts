import assert from 'node:assert';

const OK = { status: 200, message: 'OK.' };

/** Each command's flags, and what it prints. */
export function icafeCommands(hub) {
  const shown = (card) => ({ ...card, isFinishedStatus: ['已完成', '已关闭', '已取消'].includes(card.status) });
  const onCard = (more, handle) => [
    `space sequence ${more}`,
    (flags) => {
      if (flags.space !== 'calc') return { status: 304, message: 'space is not exist!' };
      const card = hub.cards.find(({ sequence }) => String(sequence) === flags.sequence);
      return card ? handle(card, flags) : { status: 601, message: 'card is not exist!' };
    },
  ];
  const query = ({ page, 'max-records': most, 'show-detail': isWhole }) => {
    const size = Math.min(most, hub.pageSize);
    const cards = hub.cards.toReversed().slice((page - 1) * size, page * size);
    const listed = cards.map((card) => ({ ...shown(card), detail: isWhole && card.detail }));
    return { code: 200, cards: listed, pageSize: Math.ceil(hub.cards.length / size) };
  };
  const tree = ({ username, permission }) => {
    assert.equal(permission, 'permission.write');
    const children = hub.writers.includes(username) ? [{ prefixCode: 'calc' }] : [];
    return { ...OK, result: [{ prefixCode: 'calculus', children }] };
  };
  const update = (card, { status }) => {
    assert(hub.nextStatuses.includes(status), `${status} cannot be reached`);
    card.status = status;
    return { code: 200 };
  };
  const edit = ({ 'comment-id': id, content }) => {
    if (hub.comments[id - 1].username !== 'runner') return { status: 101, message: 'no permission' };
    hub.comments[id - 1].content = content;
    return OK;
  };
  return {
    'space tree': ['username permission', tree],
    'card get': onCard('', (card) => ({ code: 200, cards: [shown(card)] })),
    'card query': ['space page max-records show-detail', query],
    'card next-statuses': onCard('', () => ({ ...OK, result: hub.nextStatuses.map((statusName) => ({ statusName })) })),
    'card update': onCard('status', update),
    'comment get': onCard('', (card) => ({
      ...OK,
      result: hub.comments.filter((each) => each.sequence === card.sequence),
    })),
    'comment create': onCard('content', (card, { content }) => hub.comment(card.sequence, 'runner', content) && OK),
    'comment update': ['space comment-id content', edit],
  };
}
