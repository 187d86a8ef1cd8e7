import type { Remote } from '../../git/remote-address.js';

export const CENTRAL_HOST = 'codeup.aliyun.com';

/** In the region edition each organisation has a host of its own, for git and for the API. */
export function isRegional({ host }: Remote): boolean {
  return /\.devops\.(aliyuncs|alibabacloudcs)\.com$/.test(host ?? '');
}

export function isCodeup(remote: Remote): boolean {
  return remote.host === CENTRAL_HOST || isRegional(remote);
}
