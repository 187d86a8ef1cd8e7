import { farService } from './far-service.js';

/** An address for the config, and all that is sent to it. It first answers with each of `refusals`. */
export async function fakeWebhook(context, refusals = []) {
  const told = [];
  const answer = (body) => {
    told.push(JSON.parse(body));
    return { status: refusals[told.length - 1] };
  };
  const { url } = await farService((_, body) => ({ answer: () => answer(body) }), context);
  return { webhook: `${url}/hook/secret-path-123`, told };
}
