import { join } from "node:path";
import type { ModelRequest } from "../../providers/types.js";
import { CaseRun, currentCase } from "../driver/case-run.js";
import type { CellContext } from "../driver/context.js";
import { createFixtures, type Fixtures } from "../driver/fixtures.js";
import { Journal, type JournalEntry } from "../driver/journal.js";
import { HarnessError } from "../hosts/errors.js";
import { STAGING_MARK } from "../hosts/staging.js";
import { type RecordedEvent, textOf } from "./recording.js";

/** Keeps what hosts do in memory, with each part that requests repeat held once. */
export class Recorder extends Journal {
  readonly events: RecordedEvent[] = [];
  hostsStarted = 0;
  readonly #began = performance.now();
  readonly #parts = new Map<string, unknown>();
  readonly #names = new Map<string, string>();

  constructor(readonly context: CellContext) {
    super(join(context.sandboxing.root, "journals", "recording"), 1);
    this.#names.set(context.sandboxing.root, "<run>");
  }

  get ms(): number {
    return Math.round(performance.now() - this.#began);
  }

  /** Runs `work` under the guards of a case, and ends the hosts that it started. */
  async run<Value>(work: (fixtures: Fixtures) => Promise<Value>): Promise<Value> {
    const run = new CaseRun(this.context, this, []);
    // The checks do the asserting.
    run.assertions = 1;
    const value = await currentCase.run(run, () => work(createFixtures(run, true))).finally(() => run.cleanUp());
    const { outcome, reason } = run.judge(false);
    if (outcome !== "passed") throw new HarnessError(reason ?? outcome);
    return value;
  }

  override write(entry: JournalEntry): void {
    if (entry.type === "event") this.events.push({ ms: this.ms, event: entry.event });
    if (entry.type === "host-started") this.hostsStarted++;
    if (entry.type === "placeholder") this.#names.set(entry.text, entry.name);
  }

  override request(request: ModelRequest): void {
    const share = <Value>(part: Value): Value => this.#share(part);
    const shareEach = (part: unknown) => (Array.isArray(part) ? share(part.map(share)) : part);
    request.system = share(request.system);
    request.tools = share(request.tools);
    request.messages = request.messages.map(share);
    for (const [key, part] of Object.entries(request.body)) {
      request.body[key] = key === "tools" ? share(part) : shareEach(part);
    }
    Object.defineProperties(request, {
      text: { get: () => textOf(request), enumerable: false },
      raw: { get: () => Buffer.from(JSON.stringify(request.body)), enumerable: false },
    });
    this.events.push({ ms: this.ms, request });
  }

  /** A copy of plain data, with placeholders for the paths that differ from run to run. What was shared stays so. */
  withoutPaths<Value>(data: Value): Value {
    // 1.x logs some paths without their first slash.
    const names = [...this.#names]
      .flatMap(([text, name]) =>
        [...new Set([text, encodeURIComponent(text), text.slice(1)])].map((form) => [form, name] as const),
      )
      .sort(([one], [other]) => other.length - one.length);
    const copies = new Map<object, unknown>();
    const copy = (value: unknown): unknown => {
      if (typeof value === "string")
        return names.reduce((text, [form, name]) => text.replaceAll(form, name), value).replace(STAGING_MARK, "");
      if (typeof value !== "object" || value === null) return value;
      const copied =
        copies.get(value) ??
        (Array.isArray(value)
          ? Array.from(value, copy)
          : Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copy(each)])));
      copies.set(value, copied);
      return copied;
    };
    return copy(data) as Value;
  }

  #share<Value>(part: Value): Value {
    const key = JSON.stringify(part);
    if (!this.#parts.has(key)) this.#parts.set(key, part);
    return this.#parts.get(key) as Value;
  }
}
