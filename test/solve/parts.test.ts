/** The rules by which time is shared, answers are ranked and programs are drawn. */
import { expect, test } from "bun:test";
import { gridFromRows, makeGrid } from "../../phases/arc/mod.ts";
import { html } from "../../phases/run/mod.ts";
import { rank } from "../../phases/solve/candidates.ts";
import { rulePictures, ruleText } from "../../phases/solve/rules.ts";
import { duration, roundsUpTo, shareTime } from "../../phases/solve/time-limit.ts";

const answer = (color, probability) => ({ grid: gridFromRows([[color]]), probability });

test("a time needs its unit", () => {
  expect(["45s", "90m", "1.5h", ".5 S"].map(duration)).toEqual([45, 5400, 5400, 0.5]);
  for (const text of ["90", "0s", "-1m", "1d", "m", ""])
    expect(() => duration(text)).toThrow("unit");
});

test("rounds grow from a sixteenth of a quick effort, and end at the most allowed", () => {
  expect(roundsUpTo(2000, 200)).toEqual([13, 50, 200, 800, 2000]);
  expect(roundsUpTo(200, 200)).toEqual([13, 50, 200]);
  expect(roundsUpTo(5, 200)).toEqual([5]);
});

test("every task gets a look, and then the doubtful and small ones come first", async () => {
  const kinds = { sure: [1, 0.95], large: [3, 0.1], done: [1, 0.1], doubtful: [1, 0.1] };
  const tasks = Object.entries(kinds).map(([id, [side]]) => ({
    id,
    problem: { demonstrations: [], queries: [makeGrid({ height: side, width: side }, () => 0)] },
  }));
  async function given(units) {
    const done = [];
    const attempt = async (round) =>
      round.map(({ id, allowed }) => {
        if (done.length === units) return undefined;
        done.push(`${id} ${allowed}`);
        return { work: id === "done" ? 0.5 : allowed, answers: [[answer(0, kinds[id][1])]] };
      });
    return { done, allowances: Object.fromEntries(await shareTime(tasks, [1, 4, 16], attempt)) };
  }
  expect(await given(8)).toEqual({
    done: [
      "sure 1",
      "done 1",
      "doubtful 1",
      "large 1",
      "doubtful 4",
      "large 4",
      "sure 4",
      "doubtful 16",
    ],
    allowances: { sure: 4, large: 4, done: 1, doubtful: 16 },
  });
  expect((await given(1)).allowances).toEqual({ sure: 1 });
});

test("sources that agree add up, a tie goes to the earlier, and no more than one is right", () => {
  const ranked = (sources) =>
    rank(sources).map(({ grid, probability }) => [grid.cells[0], probability]);
  const ours = [answer(1, 0.25), answer(2, 0.125)];
  expect(ranked({ ours })).toEqual([
    [1, 0.25],
    [2, 0.125],
  ]);
  expect(ranked({ ours, theirs: [answer(3, 0.25), answer(2, 0.25)] })).toEqual([
    [2, 1 - 0.875 * 0.75],
    [1, 0.25],
    [3, 0.25],
  ]);
  expect(ranked({ ours: [answer(1, 1)], theirs: [answer(2, 1)] })).toEqual([
    [1, 0.5],
    [2, 0.5],
  ]);
});

test("a rule's pictures and colours are drawn where it names them, and its steps are numbered", () => {
  const grid = gridFromRows([[1, 1]]);
  const rule = {
    explanation: {
      lines: ["find <picture 1>", "paint it light blue"],
      pictures: [{ name: "picture 1", rows: ["#.", "2#"] }],
      terms: { find: "Look for." },
    },
    steps: [{ label: "its mirror", grid, line: 1, axes: [{ from: [0, 1], to: [1, 1] }] }],
  };
  const text = html`${ruleText(rule)}`.source;
  expect(text).toMatch(/<li>find &lt;<svg.*?(<rect.*?){4}<\/svg>&gt;<\/li>/);
  expect(text).toMatch(/#87d8f1"><\/i>light blue.*purple cell is filled.*Look for/s);
  expect(html`${rulePictures(rule, grid, grid)}`.source).toMatch(
    /d="M1 0L1 1".*Step 2: its mirror/,
  );
});
