interface Ticket {
  write: boolean;
  admit(): void;
}

const width = 4;

/**
 * Admits calls in order: four at once, and one write among them. bd can acknowledge two simultaneous writes to an issue
 * and lose one, and it serves an embedded store one process at a time, so a long queue inside it would time out.
 */
export class Queue {
  readonly #waiting = new Set<Ticket>();
  readonly #running = new Set<Ticket>();

  async run<T>(write: boolean, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const ticket: Ticket = { write, admit() {} };
    const wake = () => ticket.admit();
    try {
      await new Promise<void>((resolve) => {
        ticket.admit = resolve;
        signal.addEventListener("abort", wake);
        this.#waiting.add(ticket);
        this.#advance();
      });
      signal.throwIfAborted();
      return await work();
    } finally {
      signal.removeEventListener("abort", wake);
      this.#waiting.delete(ticket);
      this.#running.delete(ticket);
      this.#advance();
    }
  }

  #advance(): void {
    for (const ticket of this.#waiting) {
      if (this.#running.size >= width || (ticket.write && [...this.#running].some(({ write }) => write))) return;
      this.#waiting.delete(ticket);
      this.#running.add(ticket);
      ticket.admit();
    }
  }
}
