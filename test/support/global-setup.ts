import { environmentOf } from '../../src/adapters/home.js';
import { ensureBinary } from '../../src/service/binary.js';

/** Tests have homes and caches of their own, so the server binary is found or installed once, here. */
export default async function setup() {
  const binary = await ensureBinary(environmentOf(process.env), (line) => console.error(line));
  process.env.AUTORESEARCH_TEMPORAL_BIN = binary.path;
}
