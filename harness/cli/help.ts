import type { Command } from "commander";

/** The commands by task, in the order in which users come to need them. */
const TASKS: Record<string, string[]> = {
  "Find bugs, with no test written:": ["check"],
  "Write and run your own cases:": ["init", "run", "import"],
  "Look into a result:": ["show", "report", "replay", "diff", "bisect"],
  "Release from CI:": ["merge", "gate", "verify", "accept", "archive"],
  "Maintain agents, commands and skills:": ["components"],
  "Set up this machine:": ["doctor", "pin", "clean"],
};

const EXAMPLES = `
Examples:
  assay check .                    Check the plugin in this folder.
  assay check . --against latest   See what changed since its last release.
  assay check --setup              See whether your plugins survive an upgrade.

Each run writes a ledger: a folder with the evidence for its results.
Run \`assay <command> --help\` for a command's options and an example.`;

/** Lists the registered commands by task, each with the first sentence of its description. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(TASKS).flat();
  const commands = program.commands as Command[];
  commands.sort((one, other) => order.indexOf(one.name()) - order.indexOf(other.name()));
  for (const command of commands) {
    const task = Object.keys(TASKS).find((heading) => TASKS[heading]?.includes(command.name()));
    command.helpGroup(task ?? "Commands:").summary(command.description().replace(/\. .*/, "."));
  }
  program
    .configureHelp({
      subcommandTerm: (command) => command.name(),
      visibleCommands: () => commands,
    })
    .addHelpText("after", EXAMPLES);
}
