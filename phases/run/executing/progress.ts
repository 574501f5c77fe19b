/** A progress bar with the time left, on standard error. Short work shows none. */
import type { SingleBar } from "cli-progress";

const ON_TERMINAL = process.stderr.isTTY;
const FIRST_DRAW_MS = ON_TERMINAL ? 700 : 3000;
const REDRAW_MS = ON_TERMINAL ? 200 : 15_000;

/** A rough length of time, such as "40 s", "12 min" or "2.5 h". */
export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export class Progress {
  private readonly started = performance.now();
  private nextDraw = this.started + FIRST_DRAW_MS;
  private readonly running = new Map<string, number>();
  private finished = 0;
  private bar?: SingleBar;

  constructor(
    private readonly label: string,
    private readonly total: number,
  ) {}

  advance(key: string, done: number): void {
    this.running.set(key, done);
    this.draw();
  }

  finish(key: string): void {
    this.running.delete(key);
    this.finished += 1;
    this.draw();
  }

  close(): void {
    if (this.finished === this.total) this.bar?.update(this.total, this.words(this.total));
    this.bar?.stop();
  }

  private words(done: number) {
    const elapsed = (performance.now() - this.started) / 1000;
    const left = `${formatDuration((elapsed * (this.total - done)) / done)} left`;
    const time = this.finished < this.total ? left : `took ${formatDuration(elapsed)}`;
    return { label: this.label, finished: this.finished, time };
  }

  private draw(): void {
    const now = performance.now();
    if (now < this.nextDraw) return;
    const done = this.running.values().reduce((sum, part) => sum + part, this.finished);
    if (done === 0) return;
    this.nextDraw = now + REDRAW_MS;
    if (this.bar) {
      this.bar.update(done, this.words(done));
      return;
    }
    const { SingleBar }: typeof import("cli-progress") = require("cli-progress");
    this.bar = new SingleBar({
      format: "{label} [{bar}] {finished}/{total}, {time}",
      barsize: 24,
      linewrap: true, // Otherwise Ctrl-C would leave the terminal without line wrapping.
      noTTYOutput: true,
      notTTYSchedule: 4 * REDRAW_MS,
    });
    this.bar.start(this.total, done, this.words(done));
  }
}
