/**
 * `--time-limit`: rounds of growing work, until the time is up. The clock decides only how much work
 * each task gets, so those amounts are enough to make the result again.
 */
import { InvalidArgumentError } from "commander";
import { total } from "../run/mod.ts";
import type { Found } from "./method.ts";
import type { Unit } from "./methods.ts";
import type { Task } from "./tasks.ts";

const SECONDS_IN = { s: 1, m: 60, h: 3600 };

/** A parser for commander, from `90m` to seconds. */
export function duration(text: string): number {
  const [, count, unit] = /^(\d*\.?\d+) ?([smh])$/.exec(text.trim().toLowerCase()) ?? [];
  if (Number(count) > 0) return Number(count) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
  throw new InvalidArgumentError("Expected a time with its unit, such as 45s, 90m or 11.5h.");
}

/** Each round starts its tasks afresh, so it allows this many times the work of the last. */
const GROWTH = 4;

/** The work of each round: from a sixteenth of a quick effort up to `most`. */
export function roundsUpTo(most: number, quick: number): number[] {
  const rounds: number[] = [];
  for (let work = quick / (GROWTH * GROWTH); 2 * work <= most; work *= GROWTH) {
    rounds.push(Math.ceil(work));
  }
  return [...rounds, most];
}

const cellsOf = ({ problem: { demonstrations, queries } }: Task) =>
  total([...demonstrations.map(({ input }) => input), ...queries].map(({ cells }) => cells.length));

/** More work is likeliest to pay where both attempts may be wrong, and goes furthest on small grids. */
function promiseOf(task: Task, found?: Found): number {
  const doubts = found?.answers.map(
    ([first, second]) => 1 - (first?.probability ?? 0) - (second?.probability ?? 0),
  );
  return Math.max(...(doubts ?? [1])) / cellsOf(task);
}

/**
 * The work that each task gets, by id. `attempt` does units in their order until the time is up, and
 * gives no value for the rest. A task that not even the first round reached is left out.
 */
export async function shareTime(
  tasks: readonly Task[],
  rounds: readonly number[],
  attempt: (units: Unit[]) => Promise<(Found | undefined)[]>,
): Promise<Map<string, number>> {
  const allowances = new Map<string, number>();
  let open = tasks.map((task) => ({ task, promise: promiseOf(task) }));
  for (const allowed of rounds) {
    const queue = open.toSorted((a, b) => b.promise - a.promise).map(({ task }) => task);
    const values = await attempt(queue.map((task) => ({ ...task, allowed })));
    open = [];
    for (const [i, found] of values.entries()) {
      if (!found) continue;
      allowances.set(queue[i].id, allowed);
      if (found.work >= allowed) open.push({ task: queue[i], promise: promiseOf(queue[i], found) });
    }
    if (values.includes(undefined)) break;
  }
  return allowances;
}

/** CPU milliseconds for writing a result, about three times what was measured. */
const WRITING = { once: 800, eachTask: 10, eachCell: 0.01 };

/** When work must end, by `performance.now`, so that the result is written within the limit. */
export function deadlineFor(seconds: number, tasks: readonly Task[]): number {
  const [now, limit, { user, system }] = [performance.now(), 1000 * seconds, process.cpuUsage()];
  // On a busy machine the rest will take as much longer as the start did.
  const slowness = Math.max(1, (1000 * now) / (user + system));
  const forTasks = total(tasks.map((task) => WRITING.eachTask + WRITING.eachCell * cellsOf(task)));
  const reserve = slowness * (WRITING.once + forTasks) + limit / 100;
  return limit - Math.min(reserve, (limit - now) / 2);
}
