import type * as z from 'zod';

/** Undefined where the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Null where the text is not JSON that `schema` describes, such as a banner among a CLI's events. */
export function parseJson<T>(schema: z.ZodType<T>, text: string): T | null {
  return schema.safeParse(jsonIn(text)).data ?? null;
}
