import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type { StagedPlugin } from "../types.js";
import { explainError } from "./errors.js";
import type { HostReply, Registration, ThrownError, Trace, TracedCall, TraceRecord } from "./types.js";

/** Reads a trace's file as it grows. What it has read stays when the file is gone. */
export class TraceReader {
  /** By name. */
  readonly plugins = new Map<string, StagedPlugin>();
  readonly #registered: { registered: Registration; directory?: string }[] = [];
  readonly #calls = new Map<string, TracedCall>();
  readonly #replies: { reply: HostReply; directory?: string }[] = [];
  #changedErrorHandlers = false;
  #offset = 0;

  constructor(readonly file: string) {}

  /** What the plugins have registered and run so far for the project in `directory`. */
  read(directory: string): Trace {
    for (const line of this.#newLines()) this.#take(JSON.parse(line));
    const isOurs = (each: { directory?: string }): boolean => (each.directory ?? directory) === directory;
    const registered = this.#registered.filter(isOurs).map((each) => each.registered);
    return {
      registered: [...new Map(registered.map((each) => [JSON.stringify(each), each])).values()],
      calls: [...this.#calls.values()].filter(isOurs),
      replies: this.#replies.filter(isOurs).map(({ reply }) => reply),
      changedErrorHandlers: this.#changedErrorHandlers,
    };
  }

  #take(record: TraceRecord): void {
    if ("registered" in record) return void this.#registered.push(record);
    if ("began" in record) return void this.#calls.set(record.id, { ...record.began, id: record.id, deeds: [] });
    if ("reply" in record) return void this.#replies.push(record);
    if ("changedErrorHandlers" in record) {
      this.#changedErrorHandlers = true;
      return;
    }
    const call = this.#calls.get(record.id);
    if (!call) return;
    const plugin = this.plugins.get(call.plugin);
    const explain = (error: ThrownError) => explainError(error, plugin?.directory ?? "", plugin);
    if ("deed" in record) call.deeds = [...call.deeds, record.deed];
    else if ("branch" in record) call.branches = [...(call.branches ?? []), record.branch];
    else if ("caught" in record) call.caught = [...(call.caught ?? []), explain(record.caught)];
    else if ("error" in record) this.#calls.set(call.id, { ...call, error: explain(record.error) });
    else this.#calls.set(call.id, { ...call, ...record });
  }

  #newLines(): string[] {
    if (!existsSync(this.file)) return [];
    const descriptor = openSync(this.file, "r");
    const bytes = Buffer.alloc(fstatSync(descriptor).size - this.#offset);
    readSync(descriptor, bytes, 0, bytes.length, this.#offset);
    closeSync(descriptor);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.#offset += whole.length;
    return whole.toString().split("\n").slice(0, -1);
  }
}
