import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { ExitCode } from "../errors.js";
import { packageVersion } from "../package.js";
import { PACKING_MARK } from "../provision/types.js";
import { describeFailure } from "./failure.js";
import { arrangeHelp } from "./help.js";
import type { Register } from "./register.js";

// A reader such as `head` may leave early. The command still ends its work, and gives its own exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const program = new Command("assay")
  .description("Runs an OpenCode plugin on real OpenCode releases, and shows what it breaks.")
  .version(packageVersion)
  .showHelpAfterError("Add --help to see the options and an example.")
  .exitOverride();

// A publishing script often runs assay. When assay itself runs that script, only what builds is left to do.
program.hook("preSubcommand", (_, command) => {
  const mark = `${process.env.HOME}/${PACKING_MARK}`;
  if (!existsSync(mark) || command.name() === "components") return;
  const packing = readFileSync(mark, "utf8");
  process.stderr.write(
    `Skipped \`assay ${command.name()}\`: another assay is packing ${packing}, and gives the verdict.\n`,
  );
  throw new CommanderError(0, "assay.skipped", "");
});

try {
  // Only the named command is loaded, so that each starts without paying for the others.
  const files = readdirSync(new URL("commands/", import.meta.url)).filter((file) => file.endsWith(".js"));
  const named = files.filter((file) => file === `${process.argv[2]}.js`);
  for (const file of named.length > 0 ? named : files) {
    const { register }: { register: Register } = await import(`./commands/${file}`);
    register(program, (code) => {
      process.exitCode = code;
    });
  }
  arrangeHelp(program);
  await program.parseAsync();
} catch (error) {
  const failure = describeFailure(error);
  const helped = error instanceof CommanderError && error.exitCode === 0;
  if (!(error instanceof CommanderError)) process.stderr.write(failure.text);
  if (!helped && process.argv.includes("--json")) process.stdout.write(`${JSON.stringify(failure.json)}\n`);
  process.exitCode = helped ? ExitCode.qualified : failure.exitCode;
}
