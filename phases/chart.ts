/**
 * Do GaussianGPT's predictions change when only the window's origin does, and does training that away
 * improve long scenes? With no command, this runs the whole study: read chart/study/study.ts, beside
 * specs/chart-audit.md and specs/chart-study.md.
 */

import { auditCommand } from "./chart/commands/audit.ts";
import { eventsCommand } from "./chart/commands/events.ts";
import { generateCommand } from "./chart/commands/generate.ts";
import { evaluateCommand } from "./chart/study/commands/evaluate.ts";
import { exportCommand } from "./chart/study/commands/export.ts";
import { pretrainCommand, trainCommand } from "./chart/study/commands/train.ts";
import { wholeStudy } from "./chart/study/study.ts";
import { main, type Study } from "./run/mod.ts";

const study: Study = {
  name: "chart",
  description: "Chart-consistent column events for GaussianGPT: the whole study, or one part of it",
  ...wholeStudy,
  subcommands: [
    eventsCommand,
    generateCommand,
    auditCommand,
    pretrainCommand,
    trainCommand,
    evaluateCommand,
    exportCommand,
  ],
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
