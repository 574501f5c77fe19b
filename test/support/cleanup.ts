/**
 * Preloaded by bunfig.toml. Test files share their results, so the scratch folder must last as long
 * as the process, and no hook runs then in a parallel run. So a child waits for its input to close.
 */
import { SCRATCH } from "./scripts.ts";

const sweep =
  "await Bun.stdin.text(); fs.rmSync(process.argv[1], { recursive: true, force: true })";
const options = { stdio: ["pipe", "ignore", "ignore"], detached: true };
export const sweeper = Bun.spawn([process.execPath, "-e", sweep, SCRATCH], options);
sweeper.unref();
