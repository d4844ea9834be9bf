import { ExitCode } from "../../errors.js";
import { diagnose } from "../../upkeep/doctor.js";
import { printJson } from "../conclude.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

export const register: Register = (program, exit) => {
  program
    .command("doctor")
    .description("Say what this machine lacks, and how to get it.")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay doctor")
    .action(async ({ json }: { json?: boolean }) => {
      const findings = await diagnose(process.cwd(), createProgress());
      const rows = findings.map(({ name, state, detail, steps = [], remedy = [] }) =>
        [`${state.padEnd(8)} ${name.padEnd(11)} ${detail}`, steps, remedy].flat().join(`\n${" ".repeat(21)}`),
      );
      if (json) printJson({ findings });
      else console.log(rows.join("\n"));
      exit(findings.some(({ state }) => state === "missing") ? ExitCode.undecided : ExitCode.qualified);
    });
};
