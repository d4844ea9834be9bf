import { format } from "node:util";
import { observe } from "./call.js";

const LOGGED_LINES = 3;

/** The last lines that a plugin logged. */
export const logged: string[] = [];

export function watchConsole(): void {
  for (const level of ["log", "info", "warn", "error", "debug"]) {
    observe(console, level, (_, args, print) => {
      noteLogged(format(...args));
      return print(...args);
    });
  }
}

export function noteLogged(text: string): void {
  if (logged.push(text.replace(/\s+/g, " ").slice(0, 300)) > LOGGED_LINES) logged.shift();
}
