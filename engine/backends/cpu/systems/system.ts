/** What native code needs of an operating system, whatever the instruction set. */
import type { CacheBytes, Span } from "../machine.ts";

export type Ffi = Pick<typeof import("bun:ffi"), "dlopen" | "CFunction" | "toArrayBuffer">;

export interface Pages {
  /** The address of new, zeroed memory to read and write, or 0 if there is no room. */
  map(bytes: number): number;
  /** Turns written pages into code, so none is ever writable and executable. False if refused. */
  makeExecutable(span: Span): boolean;
  unmap(span: Span): void;
}

export interface System {
  /** Whether the tests run on it. If not, generated code is first tried in a child process. */
  tested: boolean;
  /** The heap grows by at least this many bytes. One large span fragments less than several. */
  leastClaim: number;
  /** The child process gets this function as text, so it must use nothing from outside itself. */
  openPages: (ffi: Ffi) => Pages;
  /** May throw, or give a size that is not positive, where the system does not know. */
  cacheBytes(ffi: Ffi): CacheBytes;
}

export const GIB: number = 1024 * 1024 * 1024;

/** A cache, and a mask with a bit for each hardware thread that uses it. */
export interface Cache {
  bytes: number;
  users: bigint;
}

/** The first level belongs to one core, and the second may be shared by several. */
export function shareOfCore([first, second]: Cache[]): CacheBytes {
  const threads = ({ users }: Cache): number => users.toString(2).replaceAll("0", "").length;
  return { first: first.bytes, second: (second.bytes * threads(first)) / threads(second) };
}
