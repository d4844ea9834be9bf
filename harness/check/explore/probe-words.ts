import type { CellContext } from "../../driver/context.js";
import { wordsOfSource } from "./words.js";

const MOST_COMMANDS = 12;
const MOST_PATHS = 4;
/** The shell's own keywords, an assignment, and what the user's own rules deny. */
const NO_COMMAND =
  /^(if|then|elif|else|fi|for|in|do|done|while|until|case|esac|select|function|time|coproc|git init|npm publish)\b|^\w+=/;

/** The probes that a plugin's own words suggest. They come from its entries for both lines, so that both get the same. */
export function probesOfSource(subject: CellContext["subject"]): string[] {
  return ["1.0.0", "2.0.0"].flatMap((host) => {
    const words = wordsOfSource({ subject, cell: { host } } as CellContext);
    const commands = words.filter((word) => /^[a-z][\w ./=-]*$/i.test(word) && !NO_COMMAND.test(word));
    const names = words.filter((word) => /^\.?\w[\w.-]*$/.test(word));
    const paths = [...names.filter((name) => /[._]/.test(name)), ...names].slice(0, MOST_PATHS);
    return [
      ...commands.slice(0, MOST_COMMANDS).map((word) => `shell ${word}`),
      ...paths.flatMap((word) => [`read ${word}`, `write ${word}`]),
    ];
  });
}
