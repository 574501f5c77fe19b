import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { startCluster, testWithSlurm } from "../support/cluster.ts";
import { stableHashes, start, until } from "../support/mod.ts";
import { plainHashes, toyLab } from "./helpers.ts";

test("--dry-run prints the chain with its options, and writes nothing", async () => {
  const lab = toyLab();
  const passed = ["--partition=p", "--account=a", "--time=1:00", "--gpus=2"];
  const { code, stdout } = await lab.run(["--slurm", "--dry-run", ...passed, "--sbatch=--qos=q"]);
  expect([code, readdirSync(lab.cwd)]).toEqual([0, []]);
  const [squares, sums, merge] = stdout.match(/^sbatch .*/gm);
  expect(squares).toContain('"--array=0,1,2" --partition');
  expect(sums).toContain('"--array=0,1" --dependency=afterok:ID_OF_squares');
  expect(merge).toContain("--dependency=afterok:ID_OF_sums");
  for (const job of [squares, sums, merge]) expect(job).toContain(`${passed.join(" ")} --qos=q`);
});

test("a finished shard is left out, unless it is damaged", async () => {
  const lab = toyLab();
  const firstArray = async () =>
    /--array=([\d,]+)/.exec((await lab.run(["--slurm", "--dry-run"])).stdout)[1];
  await lab.run(["--shard", "1"]);
  expect(await firstArray()).toBe("0,2");
  await Bun.write(lab.unit(5), "");
  expect(await firstArray()).toBe("0,1,2");
});

test("a line of a path cannot end a printed script", async () => {
  const lab = toyLab("a\nEND\ntouch escaped\nb");
  const { stdout } = await lab.run(["--slurm", "--dry-run"]);
  const pasted = await start(["sh", "-c", `sbatch() { cat; }\n${stdout}`], { cwd: lab.cwd })
    .finished;
  expect(pasted.stdout.split(lab.out)).toHaveLength(1 + 3);
  expect([pasted.stderr, readdirSync(lab.cwd)]).toEqual(["", []]);
});

test("without sbatch, --slurm says so", async () => {
  const { code, stderr } = await toyLab().run(["--slurm"], { PATH: "/nowhere" });
  expect(stderr).toContain("sbatch is not on the PATH");
  expect(code).toBe(2);
});

testWithSlurm("a cluster gives a local run's bytes, also after a task is killed", async () => {
  await using cluster = await startCluster();
  const lab = toyLab(`it's a "100%j" $HOME folder`);
  const refused = await lab.run(["--slurm", "--partition", "absent"], cluster.env);
  expect(refused.stderr).toContain("nvalid partition");
  expect(refused.code).toBe(2);

  const submit = ["--slurm", "--partition", "other", "--time", "5"];
  const first = await lab.run(submit, { ...cluster.env, TOY_HOLD: "square 5" });
  const array = /^Job (\d+): squares, shards 0, 1, 2$/m.exec(first.stdout)[1];
  await until("shard 1 is half done", () => lab.events().includes("square 5"));
  expect(readdirSync(`${lab.work}/logs`)).toContain(`squares-${array}-1.log`);
  expect(await cluster.slurm("squeue", "-h", "-j", `${array}_1`, "-o", "%P %l")).toBe("other 5:00");
  await cluster.slurm("scancel", "--full", "--signal=KILL", `${array}_1`);
  await cluster.drained();
  expect(existsSync(lab.out)).toBe(false);

  lab.forget();
  expect((await lab.run(submit, cluster.env)).stdout).toContain("squares, shards 1\n");
  const backslash = toyLab("a\\b %j");
  await backslash.run(["--slurm"], cluster.env);
  await cluster.drained();
  expect(stableHashes(backslash.out)).toEqual(await plainHashes());
  expect(lab.events().filter((event) => event.startsWith("square"))).toEqual(["square 5"]);
  expect(stableHashes(lab.out)).toEqual(await plainHashes());
});

testWithSlurm(
  "submitting again leaves queued shards alone, and mends a chain that has failed",
  async () => {
    await using cluster = await startCluster();
    const lab = toyLab();
    const held = { ...cluster.env, TOY_HOLD: "square 5" };
    const queue = () => cluster.slurm("squeue", "-h", "-r", "-o", "%j %K");
    // Shard 0 fails while shard 1 is still running.
    await lab.run(["--slurm"], { ...held, TOY_BAD: "square 4" });
    await until("only shard 1 is left", async () =>
      /^\S+ 1$/.test((await queue()).match(/.*squares.*/g).join()),
    );

    const mended = await lab.run(["--slurm"], held);
    expect(mended.stdout).toMatch(
      /Still in the queue: squares, shards 1\nJob \d+: squares, shards 0\n/,
    );
    await until(
      "the old chain has gone",
      async () => (await queue()).match(/sums|merge/g).length === 3,
    );
    expect((await lab.run(["--slurm"], held)).stdout).not.toMatch(/^Job \d/m);

    lab.release();
    await cluster.drained();
    expect(lab.events().filter((event) => event === "square 5")).toHaveLength(1);
    expect(stableHashes(lab.out)).toEqual(await plainHashes());
  },
);
