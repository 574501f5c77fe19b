/** What all readers of a user's files share: every refusal names the file. */

import { createReadStream, readFileSync, statSync } from "node:fs";
import type { z } from "zod";
import { InputError, messageOf } from "../../run/errors.ts";

export const MAX_TEXT_BYTES = 16 << 20;

/** Runs `read` on a plain file, and puts the path before whatever it or the system objects to. */
export function reading<Value>(path: string, read: () => Value): Value {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile())
      throw new InputError(stats ? "it is not a file" : "there is no such file");
    return read();
  } catch (error) {
    const isSystemError = error instanceof Error && "syscall" in error;
    if (error instanceof InputError || isSystemError)
      throw new InputError(`${path}: ${error.message}`);
    throw error;
  }
}

export function readText(path: string): string {
  if (statSync(path).size > MAX_TEXT_BYTES)
    throw new InputError(`it is over ${MAX_TEXT_BYTES} bytes`);
  return new TextDecoder().decode(readFileSync(path));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`it is not JSON: ${messageOf(error)}`);
  }
}

/** Refuses with the place and cause of the first fault, as in `rows[3][2]: Too big: …`. */
export function validated<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const place = path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("");
  throw new InputError(place ? `${place.replace(/^\./, "")}: ${message}` : message);
}

export async function fileDigest(path: string): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const piece of createReadStream(path, { highWaterMark: 1 << 20 }))
    hasher.update(piece);
  return hasher.digest("hex");
}
