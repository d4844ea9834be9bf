// A shell that runs nothing, and gives the outputs that it was told.
import { quote } from "shlex";
import type { OpenOptions } from "../../driver/options.js";
import { groupBy } from "../../ledger/cells.js";
import { PROJECT } from "../actions.js";

export interface RecordedCommand {
  /** `<project>` in it stands for any folder. */
  command: string;
  output: string;
  exit?: number;
}

const NAME = "assay-shell";

/**
 * Options of `open()` with which no shell command runs. One that is listed gives its outputs in order, and any other
 * gives nothing. The host asks for permission and calls the hooks as usual.
 */
export function recordedShell(commands: RecordedCommand[]): Pick<OpenOptions, "config" | "host"> {
  const numbered = commands.map((each, at) => ({ ...each, at }));
  // A hook may have put something around the command, so the longest that it holds is taken.
  const groups = [...groupBy(numbered, ({ command }) => command)].sort(([one], [other]) => other.length - one.length);
  const branches = groups.map(([command, runs]) => {
    const pattern = command.replaceAll("\0", "").split(PROJECT).map(quote).join("*");
    const answers = runs.map(({ at, exit = 0 }, nth) => {
      const give = `give ${at} ${exit & 255}`;
      return nth < runs.length - 1 ? `isNew ${at} && ${give}` : give;
    });
    return `  *${pattern}*) ${answers.join("; ")} ;;`;
  });
  const script = [
    "#!/bin/sh",
    `isNew() { mkdir "$TMPDIR/${NAME}-$1" 2>/dev/null; }`,
    'give() { cat "$0-outputs/$1"; exit "$2"; }',
    "case $2 in",
    // The command during which a history presses Stop.
    `  'touch '*started-*' && sleep 600') marker=\${2% && *}; touch "./\${marker##*[ /]}"; exec sleep 600 ;;`,
    ...branches,
    "esac\n",
  ];
  const outputs = numbered.map(({ at, output }) => [`${NAME}-outputs/${at}`, output]);
  return { config: { shell: NAME }, host: { bin: { [NAME]: script.join("\n"), ...Object.fromEntries(outputs) } } };
}
