import { setTimeout as sleep } from "node:timers/promises";

export interface Prompt {
  /** Settles with the host's decision, which may come after the user's. */
  answer: Promise<void>;
  /** Rejects the prompt if the host lists it. */
  withdraw(): Promise<unknown>;
}

const attempts = 20;
const interval = 50;

/** Permission prompts that end with their call. Neither line of OpenCode withdraws a plugin's prompt on Stop. */
export class Prompts {
  readonly #withdrawals = new Set<Promise<void>>();

  /** Passes the host's answer through unchanged. Once `signal` fires, no answer counts. */
  wait(prompt: Prompt, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const cancel = () => {
        reject(signal.reason);
        const withdrawal = withdraw(prompt).then(() => void this.#withdrawals.delete(withdrawal));
        this.#withdrawals.add(withdrawal);
      };
      signal.addEventListener("abort", cancel);
      prompt.answer.then(resolve, reject).finally(() => signal.removeEventListener("abort", cancel));
    });
  }

  async settled(): Promise<void> {
    await Promise.all(this.#withdrawals);
  }
}

// The host may not have listed the prompt yet when the call is stopped, so one attempt is not enough.
async function withdraw(prompt: Prompt): Promise<void> {
  const answered = Promise.allSettled([prompt.answer]).then(() => true);
  for (let attempt = 0; attempt < attempts; attempt++) {
    if (await Promise.race([answered, sleep(interval, false)])) return;
    await prompt.withdraw().catch(() => {});
  }
}
