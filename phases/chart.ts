/** Do GaussianGPT's predictions change when only the window's origin does? See specs/chart-audit.md. */

import { auditCommand } from "./chart/commands/audit.ts";
import { eventsCommand } from "./chart/commands/events.ts";
import { generateCommand } from "./chart/commands/generate.ts";
import { InputError, main, type Study } from "./run/mod.ts";

const study: Study = {
  name: "chart",
  description: "Chart-consistent column events for GaussianGPT",
  code: ["phases/chart"],
  specs: {},
  plan() {
    throw new InputError("name a command; --help lists them");
  },
  subcommands: [eventsCommand, generateCommand, auditCommand],
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
