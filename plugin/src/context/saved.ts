import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "../log.js";
import { userFolder, writeWhole } from "../paths.js";
import { isObject, type JsonObject, parseJson } from "../values.js";

const format = 1;

/** One session's state in the user's state folder, so that a restart repeats nothing and loses nothing. */
export class SavedState {
  readonly #path: string;
  #written: string | undefined;

  constructor(
    location: string,
    session: string,
    private readonly log: Log,
  ) {
    const name = createHash("sha256").update(`${location}\0${session}`).digest("hex").slice(0, 32);
    this.#path = join(userFolder("state"), "sessions", `${name}.json`);
  }

  /** A file that is missing, damaged or of another format counts as none. */
  read(): JsonObject | undefined {
    try {
      const saved = parseJson(readFileSync(this.#path, "utf8"));
      return isObject(saved) && saved.format === format ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  write(state: object): void {
    const text = JSON.stringify({ format, ...state });
    if (text !== this.#written) this.#change(() => writeWhole(this.#path, text));
    this.#written = text;
  }

  remove(): void {
    this.#change(() => rmSync(this.#path, { force: true }));
  }

  #change(change: () => void): void {
    try {
      change();
    } catch {
      this.log.once("state-unwritable", `${userFolder("state")} cannot be written, so a restart forgets the gaps.`);
    }
  }
}
