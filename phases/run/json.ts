/** The one reader of users' text and JSON. Every refusal names the file, the place and the cause. */
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import type { z } from "zod";
import { InputError, messageOf } from "./errors.ts";

const MAX_NESTING = 64;

/** A UTF-8 file's text, without its byte-order mark. A file over `limitMiB` is refused unread. */
export function readText(file: string, limitMiB = 256): string {
  let bytes: Uint8Array;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error(stats ? "it is not a file" : "there is no such file");
    if (stats.size > limitMiB * 1024 * 1024) {
      throw new Error(`it is larger than the limit of ${limitMiB} MiB`);
    }
    bytes = readFileSync(file);
  } catch (error) {
    throw new InputError(`${file}: cannot be read: ${messageOf(error)}`);
  }
  // UTF-16 without its mark is valid UTF-8, but for the zero bytes that no text holds.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new InputError(`${file}: it is not UTF-8 text. Save it as UTF-8`);
  }
  return new TextDecoder().decode(bytes);
}

/** A JSON file's value. With a zod `schema`, the value is checked against it. */
export function readJson<Value = unknown>(
  file: string,
  { schema, limitMiB }: { schema?: z.ZodType<Value>; limitMiB?: number } = {},
): Value {
  const value = parseJson(readText(file, limitMiB), file);
  return schema ? validated(schema, value, file) : (value as Value);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * The one value of a JSON file, or each value of JSON Lines, with its line. A value is parsed when
 * it is asked for, so that a broken line spoils no other.
 */
export function readJsonValues(file: string): { line?: number; parse(): unknown }[] {
  const text = readText(file);
  const lines = [...text.split(/\r\n?|\n/).entries()].filter(([, line]) => line.trim() !== "");
  const isLines = /\.(jsonl|ndjson)$/i.test(file)
    ? lines.length === 1 || !isJson(text)
    : lines.length > 1 && isJson(lines[0][1]);
  if (!isLines) return [{ parse: () => parseJson(text, file) }];
  return lines.map(([i, line]) => ({ line: i + 1, parse: () => parseJson(line, file, i + 1) }));
}

/** Refuses broken JSON, a repeated key and nesting over 64 deep. `where` opens the message. */
export function parseJson(text: string, where: string, firstLine = 1): unknown {
  const refusal = (at: number, cause: string) =>
    new InputError(`${where}: ${lineAndColumn(text, at, firstLine)}: ${cause}`);
  try {
    checkStructure(text, refusal);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof InputError) throw error;
    // `JSON.parse` gives no position, so a second parser reads as far as the first fault.
    const broken = (at: number) => refusal(at, `broken JSON (${messageOf(error)})`);
    // Its default build loads its parts by computed names, which no executable would hold.
    const { visit }: typeof import("jsonc-parser") = require("jsonc-parser/lib/esm/main.js");
    const onError = (_code: unknown, at: number) => {
      throw broken(at);
    };
    visit(text, { onError }, { disallowComments: true });
    throw broken(text.length);
  }
}

/** Finds what `JSON.parse` would not: it follows any depth, and keeps the last of equal keys. */
function checkStructure(text: string, refusal: (at: number, cause: string) => Error): void {
  const open: (Set<string> | undefined)[] = []; // An object's keys so far; nothing for an array.
  let [inString, start] = [false, 0];
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (char === '"') {
      if (!inString) start = i;
      inString = !inString;
    } else if (inString) i += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") open.pop();
    else if (char === "[" || char === "{") {
      if (open.push(char === "{" ? new Set() : undefined) > MAX_NESTING) {
        throw refusal(i, `nested deeper than the limit of ${MAX_NESTING}`);
      }
    } else if (char === ":") {
      // Parsing undoes the key's escapes, and throws if the colon follows anything but a string.
      const key: string = JSON.parse(text.slice(start, i));
      if (open.at(-1)?.has(key)) {
        throw refusal(start, `the key ${JSON.stringify(key.slice(0, 80))} appears twice`);
      }
      open.at(-1)?.add(key);
    }
  }
}

function lineAndColumn(text: string, offset: number, firstLine: number): string {
  let [line, lineStart] = [firstLine, 0];
  for (let i = 0; i < offset; i++) if (text[i] === "\n") [line, lineStart] = [line + 1, i + 1];
  return `line ${line}, column ${offset - lineStart + 1}`;
}

/** Checks a value against a zod schema, and refuses its first fault: `where: rows[3][2]: …`. */
export function validated<Value>(schema: z.ZodType<Value>, value: unknown, where: string): Value {
  // Without `abortEarly`, which zod's types omit, a list of a million faults takes seconds.
  const result = schema.safeParse(value, { abortEarly: true } as object);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const place = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  const parts = [where, place.join("").replace(/^\./, ""), message.slice(0, 300)];
  throw new InputError(parts.filter(Boolean).join(": "));
}
