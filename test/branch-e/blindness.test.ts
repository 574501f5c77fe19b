/** An arm cannot tell demonstrations from any others with the same view. */
import { expect, test } from "bun:test";
import { gridFromRows, recolor, transform } from "../../phases/arc/mod.ts";
import { ARMS, CONTROLS, DIAGNOSTIC, RAW, SHARED_GAUGE } from "../../phases/branch-e/arms.ts";
import { METHODS } from "../../phases/branch-e/methods.ts";
import { checkBlindness, roundTrip } from "../../phases/branch-e/mod.ts";
import { plantedTasks } from "../../phases/branch-e/planted.ts";
import { predict, unitOf } from "../../phases/branch-e/predict.ts";
import { questionsOf } from "../../phases/branch-e/questions.ts";
import { eachSide } from "../../phases/branch-e/reconstruction/moves.ts";

const grid = (text) => gridFromRows(text.split(" ").map((row) => [...row].map(Number)));
const pair = (input, output) => ({ input: grid(input), output: grid(output) });
const task = (...train) => ({ taskId: "t", train, test: [pair("022 500", "1")] });

/** It has room to move, tied colours, and no symmetry. */
const tasks = [task(pair("250 000 000", "205 000 000"), pair("000 200 550", "00 70 77"))];

const HIDING = [...ARMS.keys()].filter((name) => ![RAW, SHARED_GAUGE, CONTROLS[1]].includes(name));

test.each(HIDING)("%s gives the same bytes for others with the same view", async (name) => {
  expect(await checkBlindness(ARMS.get(name), { tasks })).toBeGreaterThan(1);
});

test("the diagnostic is also blind to colours' names, and to a frame's shape", async () => {
  const disguised = (one) => transform(recolor(one, [0, 2, 3, 4, 5, 6, 7, 8, 9, 1]), "rot90");
  const { view } = ARMS.get(DIAGNOSTIC);
  expect(view(tasks[0].train.map((one) => eachSide(one, disguised)))).toEqual(view(tasks[0].train));
});

test("the shuffled control keeps the counts and not the figure, and is blind too", async () => {
  const arm = ARMS.get(CONTROLS[1]);
  const [{ input }] = arm.view([pair("2200 0200 0222", "1")], "seed");
  expect(input.cells.toSorted()).toEqual(grid("2200 0200 0222").cells.toSorted());
  expect(input).not.toEqual(
    ARMS.get("signature_palette_search").view([pair("2200 0200 0222", "1")])[0].input,
  );
  expect(await checkBlindness(arm, { tasks: [task(pair("0200", "5"))] })).toBeGreaterThan(1);
});

const blank = roundTrip((one) => recolor(one, Array(10).fill(0)));

test("an arm that peeks, or whose way back varies, is found out", async () => {
  let [stash, calls] = [[], 0];
  const view = (pairs) => {
    stash = pairs;
    return blank.view(pairs);
  };
  const varying = (pairs) => pairs.map((one) => ({ ...one, output: grid(`${calls++ % 10}`) }));
  expect(await checkBlindness(blank, { tasks })).toBe(3);
  for (const arm of [
    { view, reconstruct: () => stash },
    { ...blank, reconstruct: varying },
  ])
    await expect(checkBlindness(arm, { tasks })).rejects.toThrow("not blind: on the task t");
});

test("a check that found nothing to try does not pass, unless it is given twins", async () => {
  const nineAsOne = roundTrip((one) => recolor(one, [0, 1, 2, 3, 4, 5, 6, 7, 8, 1]));
  const own = [task(pair("10 23", "45 67"))];
  await expect(checkBlindness(nineAsOne, { tasks: own })).rejects.toThrow("nothing was checked");
  const twins = () => [[pair("90 23", "45 67")]];
  expect(await checkBlindness(nineAsOne, { tasks: own, twins })).toBe(1);
});

const [, { question }] = questionsOf(tasks[0], "main", 1e5);
const answer = async (arm) =>
  predict(await unitOf(question, "mine", arm), arm, METHODS.search.start());

test("a way back that promises its view, and leaves it, is marked", async () => {
  const arm = { ...ARMS.get(RAW), isExact: true };
  expect((await answer(arm)).prediction.faithful).toBe(true);
  expect((await answer({ ...arm, reconstruct: blank.view })).prediction.faithful).toBe(false);
});

test.each([
  [undefined, "the arm mine rebuilt for the task t is no list"],
  [[{ input: [[1]], output: [[1]] }], "input 1 is no Grid"],
  [[{ input: grid("1"), output: gridFromRows([[12]]) }], "output 1 row 0 cell 0 is 12"],
])("a way back that gives no grids is named: %j", async (rebuilt, message) => {
  await expect(answer({ ...blank, reconstruct: () => rebuilt })).rejects.toThrow(message);
});

test("a question holds nothing of its target, and a worker gets only the view", async () => {
  const [noise] = plantedTasks("noise");
  for (const { question, targets } of [
    ...questionsOf(noise, "main", 1),
    ...questionsOf(noise, "six", 1, true),
  ]) {
    expect(JSON.stringify(question)).not.toContain(JSON.stringify(targets[0]));
    const sent = JSON.stringify(await unitOf(question, "mine", blank));
    expect(sent).not.toContain(JSON.stringify(question.demonstrations[0].output));
  }
});
