/** Lets Windows call x86 code that was written for the calling convention of Linux and macOS. */
import { Encoder, int32 } from "../x86-encoding.ts";

const [RAX, RCX, RSP, RSI, RDI] = [0, 1, 4, 6, 7];
const [MOVE_TO, MOVE_FROM, WITH_NUMBER, ADD] = [0x89, 0x8b, 0x81, 0];
const [PUSH, POP, CALL, RETURN] = [0x50, 0x58, 0xe8, 0xc3];
const [LOAD, STORE] = [0x10, 0x11];
const PAGE = 4096;

/** Windows expects these XMM registers to survive a call, and RSI and RDI too. */
const KEPT = [6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/** Puts an entrance before `body`, which may use up to `stackBytes` of the stack. */
export function withWindowsEntrance(body: Uint8Array, stackBytes: number): Uint8Array {
  const code = new Encoder(4);
  const frame = 16 * KEPT.length + 8; // The 8 align the stack for the call.
  const moveKept = (byte: number): void => {
    KEPT.forEach((register, i) => {
      // As SSE's `movups`, since this also runs before AVX is known to exist.
      code.bytes(0x40 | ((register >> 3) << 2), 0x0f, byte, 0x84 | ((register & 7) << 3), 0x24);
      code.bytes(...int32(16 * i));
    });
  };

  code.bytes(PUSH | RSI, PUSH | RDI);
  code.integer(WITH_NUMBER, ADD, RSP, -frame);
  moveKept(STORE);
  // Windows grows a stack only when the page next to it is touched, so each is read in turn.
  for (let depth = 0; depth < stackBytes + PAGE; depth += PAGE) {
    code.integer(MOVE_FROM, RAX, { base: RSP, offset: -depth });
  }
  code.integer(MOVE_TO, RCX, RDI); // The one argument.
  const called = code.jump([CALL]);
  moveKept(LOAD);
  code.integer(WITH_NUMBER, ADD, RSP, frame);
  code.bytes(POP | RDI, POP | RSI, RETURN);
  while (code.position % 64 !== 0) code.bytes(0xcc); // The body keeps its constants aligned.
  called();
  return Uint8Array.from([...code.finish(), ...body]);
}
