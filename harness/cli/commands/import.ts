import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { usageError } from "../../errors.js";
import { caseFile } from "../../record/imported/case-file.js";
import { importSession, privacyNote } from "../../record/imported/history.js";
import { printJson } from "../conclude.js";
import type { Register } from "../register.js";

interface Options {
  out?: string;
  project?: string;
  json?: boolean;
}

const NEXT = "Run it with `assay run --subject <your plugin>`, or with `assay run` if your config names the plugin.";

export const register: Register = (program) => {
  program
    .command("import")
    .description("Turn a user's exported session into a case.")
    .argument("<export>", "the JSON file that `opencode export` wrote")
    .option("--out <file>", "where the case goes (default: cases/<name of the export>.case.ts)")
    .option("--project <folder>", "the project's files, in place of those rebuilt from the session")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay import export.json --out cases/lost-notes.case.ts")
    .action((path: string, { out = join("cases", `${parse(path).name}.case.ts`), project, json }: Options) => {
      if (existsSync(out)) throw usageError(`${out} exists already.`, "Name another file with --out, or delete it.");
      if (project && !statSync(project, { throwIfNoEntry: false })?.isDirectory())
        throw usageError(`${project}, given to --project, is not a folder.`, "Name a folder with the project's files.");
      const imported = importSession(path);
      mkdirSync(dirname(out), { recursive: true });
      writeFileSync(out, caseFile(imported, project && (relative(".", project) || ".")), { flag: "wx" });
      const notes = [...imported.notes, privacyNote("this file")];
      if (json) printJson({ file: out, actions: imported.history.actions.length, notes });
      else console.log([`wrote  ${out}`, ...notes, NEXT].join("\n"));
    });
};
