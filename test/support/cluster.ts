/** A real one-node Slurm cluster on loopback, with its own key, ports and state. */
import { mkdirSync, writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { needs } from "./needs.ts";
import { start, tempFolder, until } from "./scripts.ts";

const PROGRAMS = [
  "munged",
  "slurmctld",
  "slurmd",
  "sbatch",
  "squeue",
  "sinfo",
  "scancel",
  "getent",
];
const HOST = hostname().split(".")[0];

/** Slurm's daemons listen at the address of the host's name, which must stay on this machine. */
function loopbackAddress() {
  const entry = Bun.spawnSync(["getent", "-s", "files", "ahostsv4", hostname()]).stdout.toString();
  return /^127\.\S+/.exec(entry)?.[0];
}

const ADDRESS = PROGRAMS.every((program) => Bun.which(program)) && loopbackAddress();

export const testWithSlurm = needs(
  ADDRESS && process.getuid?.() === 0,
  "root, Slurm and MUNGE, and a host name that /etc/hosts puts on loopback",
);

function freePorts(count: number) {
  const listen = () => Bun.listen({ hostname: ADDRESS, port: 0, socket: { data() {} } });
  return Array.from({ length: count }, listen).map((server) => {
    const { port } = server;
    server.stop(true);
    return port;
  });
}

function configuration(folder: string) {
  const [controllerPort, nodePort] = freePorts(2);
  return `ClusterName=test
SlurmctldHost=${HOST}(${ADDRESS})
SlurmctldPort=${controllerPort}
SlurmdPort=${nodePort}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${userInfo().username}
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=${HOST} NodeAddr=${ADDRESS} CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
`;
}

/** Use with `await using`. Give `env` to whatever should submit to this cluster. */
export async function startCluster() {
  const folder = tempFolder();
  const env = { SLURM_CONF: join(folder, "slurm.conf") };
  for (const name of ["state", "spool"]) mkdirSync(join(folder, name));
  writeFileSync(env.SLURM_CONF, configuration(folder));
  writeFileSync(join(folder, "munge.key"), crypto.getRandomValues(new Uint8Array(128)), {
    mode: 0o600,
  });

  const slurm = async (...command: string[]) =>
    (await start(command, { env }).finished).stdout.trim();
  const daemons = [];
  const launch = (...command: string[]) => daemons.push(start(command, { env }));
  const drained = () =>
    until("the queue is empty", async () => (await slurm("squeue", "-h")) === "");
  const stop = async () => {
    for (const { child } of daemons.toReversed()) {
      child.kill();
      await child.exited;
    }
  };

  try {
    // --force lets munged use a folder that only its owner can enter.
    launch(
      "munged",
      "--foreground",
      "--force",
      `--socket=${folder}/munge.socket`,
      ...["key", "pid", "seed"].map((file) => `--${file}-file=${folder}/munge.${file}`),
    );
    await until("munged has started", () => Bun.file(`${folder}/munge.pid`).exists());
    launch("slurmctld", "-D");
    launch("slurmd", "-D");
    await until("the node is idle", async () => {
      const dead = daemons.find(({ child }) => child.exitCode !== null);
      if (dead) throw new Error(`a daemon ended:\n${(await dead.finished).stderr}`);
      return (await slurm("sinfo", "-h", "-p", "main", "-o", "%t")) === "idle";
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    env,
    slurm,
    drained,
    async [Symbol.asyncDispose]() {
      await slurm("scancel", "--me");
      await drained().finally(stop);
    },
  };
}
