import type { Command } from "commander";
import type { ExitCode } from "../errors.js";

/**
 * What each file in `commands/` exports as `register`: it adds the command of that name to the program. The action
 * hands its exit code to `exit`, and throws what it cannot handle.
 */
export type Register = (program: Command, exit: (code: ExitCode) => void) => void;
