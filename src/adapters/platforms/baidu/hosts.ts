import type { Remote } from '../../git/remote-address.js';

export const CONSOLE = 'https://console.cloud.baidu-int.com/devops';

export function isICode({ host }: Remote): boolean {
  return /^icode\.baidu\.com(:\d+)?$/.test(host ?? '');
}
