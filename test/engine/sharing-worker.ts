import { parentPort, workerData } from "node:worker_threads";
import { attach, closeBackends, ones } from "../../engine/mod.ts";

const { weights } = await attach(workerData, { threads: 1 });
const sums = await weights.matmul(ones([3])).tolist();
closeBackends();
parentPort.postMessage(sums);
