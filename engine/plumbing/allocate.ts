/** Taking memory from a back end, with a count kept, and garbage collected first if need be. */
import type { Backend } from "../backend.ts";
import { collectGarbage, makeRoom, memoryAdvice } from "./collector.ts";
import { countBytes } from "./held.ts";
import { recording } from "./recording.ts";

export function allocate(device: Backend, floats: number): { buffer: unknown; free(): void } {
  if (Object.is(device, recording)) return { buffer: device.allocate(floats), free() {} };
  makeRoom(4 * floats);
  const buffer = insist(device, floats);
  countBytes(4 * floats);
  const free = (): void => {
    countBytes(-4 * floats);
    device.free(buffer);
  };
  return { buffer, free };
}

/** A back end may be full before the collector's limit is reached. */
function insist(device: Backend, floats: number, collected = false): unknown {
  try {
    return device.allocate(floats);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    if (collected) throw new RangeError(`${cause.message}\n${memoryAdvice()}`, { cause });
    collectGarbage();
    return insist(device, floats, true);
  }
}
