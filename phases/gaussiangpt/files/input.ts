/** What all readers of a user's binary files share: every refusal names the file. */

import { statSync } from "node:fs";
import { FormatError, StoredTensor, type TorchArray } from "../../../engine/mod.ts";
import { InputError } from "../../run/mod.ts";

/** Puts `where` before whatever `read` or the system objects to. */
export async function naming<Value>(where: string, read: () => Promise<Value>): Promise<Value> {
  try {
    return await read();
  } catch (error) {
    const isRefusal = error instanceof InputError || error instanceof FormatError;
    const isSystemError = error instanceof Error && "syscall" in error;
    throw isRefusal || isSystemError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

export function reading<Value>(path: string, read: (file: Blob) => Promise<Value>): Promise<Value> {
  return naming(path, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) return read(Bun.file(path));
    throw new InputError(stats ? "it is not a file" : "there is no such file");
  });
}

/** An entry of a dict, or undefined if there is no such entry or no dict. */
export const field = (dict: unknown, key: string): unknown =>
  dict instanceof Map ? dict.get(key) : undefined;

export function storedTensor(dict: unknown, name: string): StoredTensor {
  const value = field(dict, name);
  if (value instanceof StoredTensor) {
    return new StoredTensor(value.shape, () => naming(name, value.data));
  }
  throw new InputError(`${name} is ${value === undefined ? "missing" : "not a plain tensor"}`);
}

export const int64Tensor = (values: readonly number[], shape = [values.length]): TorchArray => ({
  shape,
  values: BigInt64Array.from(values, BigInt),
});

export const isBelow = (value: number, end: number): boolean =>
  Number.isInteger(value) && value >= 0 && value < end;
