/** The work of works.ts under Node, on its default back end. Its one argument is the threads. */
import "../../engine/plumbing/polyfills.ts";
import { useBackend } from "../../engine/mod.ts";
import { type Contender, serve } from "../timing.ts";
import type { Kinds } from "./works.ts";

// The op table loads fast-check, which needs this class of Node 22's. No case is drawn here.
Object.assign(globalThis, { Iterator: Object.assign(class {}, { from: (each: unknown) => each }) });
const { contenderFor, tensorsFor, warmUp, worksOf } = await import("./works.ts");

await useBackend("auto", { threads: Number(process.argv[2]) });
let contender: Contender;

/** With a `side` it takes up that one work, and without, it warms up on them all. */
await serve(async (request: { kinds: Kinds; side?: number } | { milliseconds: number }) => {
  if ("milliseconds" in request) return contender(request.milliseconds);
  if (request.side) {
    const [work] = worksOf(request.side, request.kinds);
    contender = contenderFor(work, tensorsFor(work));
  } else await warmUp(request.kinds);
  return "ready";
});
