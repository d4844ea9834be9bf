import { EventEmitter } from "node:events";

export const STREAMS = ["stdout", "stderr"] as const;
export type Stream = (typeof STREAMS)[number];

/** What a program has printed. A flood loses its middle, and a line in its place says so. */
export class Output extends EventEmitter<{ data: [Stream, string] }> {
  #streams = { stdout: empty(), stderr: empty() };

  /** At least `limit` characters of each stream are kept. */
  constructor(readonly limit: number) {
    super();
  }

  add(stream: Stream, chunk: string): void {
    const kept = this.#streams[stream];
    if (kept.head.length < this.limit / 2) kept.head += chunk;
    else kept.tail += chunk;
    if (kept.tail.length > this.limit) {
      kept.dropped += kept.tail.length - this.limit / 2;
      kept.tail = kept.tail.slice(-this.limit / 2);
    }
    this.emit("data", stream, chunk);
  }

  read(stream: Stream): string {
    const { head, dropped, tail } = this.#streams[stream];
    return dropped > 0 ? `${head}\n[${dropped} characters left out]\n${tail}` : head + tail;
  }

  /** Resolves with the first match in a stream, which may have been printed already. */
  find(stream: Stream, pattern: RegExp, signal: AbortSignal): Promise<RegExpExecArray> {
    return new Promise((resolve) => {
      const look = (): void => {
        const match = pattern.exec(this.read(stream));
        if (match) resolve(match);
      };
      this.on("data", look);
      signal.addEventListener("abort", () => this.off("data", look));
      look();
    });
  }

  clear(stream: Stream): void {
    this.#streams[stream] = empty();
  }
}

const empty = (): { head: string; dropped: number; tail: string } => ({ head: "", dropped: 0, tail: "" });
