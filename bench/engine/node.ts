/** The work of works.ts under Node, on its default back end. Its one argument is the threads. */
import "../../engine/plumbing/polyfills.ts";
import { Generator, useBackend } from "../../engine/mod.ts";
import { serve, timed } from "../timing.ts";
import { prepare, WORKS, type Work } from "./works.ts";

await useBackend("auto", { threads: Number(process.argv[2]) });
let repeat: ReturnType<typeof prepare>;

await serve(async (request: { name: string; checks: number } | { milliseconds: number }) => {
  if ("milliseconds" in request) return timed(() => repeat(false))(request.milliseconds);
  const work = WORKS.find(({ name }) => name === request.name) as Work;
  repeat = prepare(work, work.inputs(new Generator(work.name)));
  const answer: number[] = [];
  for (let i = 0; i < request.checks; i++) answer.push(...(await repeat(true)));
  return { answer };
});
