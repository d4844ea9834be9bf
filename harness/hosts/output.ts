import { EventEmitter } from "node:events";

export const STREAMS = ["stdout", "stderr"] as const;
export type Stream = (typeof STREAMS)[number];

/** Characters kept of each stream for one case. A plugin that floods its output loses the middle, and is told so. */
const LIMIT = 512 * 1024;

/** What a host has printed since it was last handed to a case. */
export class Output extends EventEmitter<{ data: [Stream, string] }> {
  #streams = { stdout: empty(), stderr: empty() };

  add(stream: Stream, chunk: string): void {
    const kept = this.#streams[stream];
    if (kept.head.length < LIMIT / 2) kept.head += chunk;
    else kept.tail += chunk;
    if (kept.tail.length > LIMIT) {
      kept.dropped += kept.tail.length - LIMIT / 2;
      kept.tail = kept.tail.slice(-LIMIT / 2);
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
