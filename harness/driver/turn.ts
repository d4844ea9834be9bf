import type { ModelRequest, Step } from "../../providers/index.js";
import type {
  Call,
  Decision,
  Input,
  PermissionRequest,
  Question,
  QuestionRequest,
  StoredMessage,
  TurnEnd,
  WebUi,
} from "../hosts/types.js";
import { callEvent } from "./evidence.js";
import type { ProjectState } from "./project-state.js";
import { type Replies, replyTo } from "./questions.js";

export type Answer = Decision | { reject: string };

export interface Turn extends TurnEnd {
  /** The text of the model's last message. */
  text: string;
  calls: Call[];
  /** What the model was sent for this session, except to ask for a title. */
  requests: ModelRequest[];
  /** The same for its child sessions, with their calls. */
  children: { session: string; requests: ModelRequest[]; calls: Call[] }[];
  /** Of this session and its children. */
  permissions: PermissionRequest[];
  /** What the user was asked through the `question` tool, by this session and its children. */
  questions: Question[];
  /** The agent of each model step. */
  agents: string[];
  messages: StoredMessage[];
}

export interface Prompt extends PermissionRequest {
  /** Gives whether the host still knew the request. Feedback goes with `reject`. */
  answer(decision: Decision, feedback?: string): Promise<boolean>;
}

/** Gives the host an input, and returns when its turn has ended. */
export type Act = (onAccepted: () => void) => Promise<TurnEnd>;

/** Starts a turn whose input a UI's `send` delivers. */
export type TurnStarter = (input: Input, steps: Step[], send: WebUi["send"]) => RunningTurn;

interface Plan {
  /** The session's messages from before the turn. */
  earlier: Promise<StoredMessage[]>;
  run: Act;
  answers?: Answer | Answer[];
  replies?: Replies;
}

export class RunningTurn {
  readonly done: Promise<Turn>;
  /** Resolves once the host holds the input, or the turn is over. */
  readonly accepted: Promise<void>;
  readonly #state: ProjectState;
  readonly #session: string;
  readonly #firstRequest: number;
  readonly #asked: PermissionRequest[] = [];
  readonly #questions: Question[] = [];
  #nextPrompt = 0;

  /** @internal */
  constructor(state: ProjectState, session: string, plan: Plan) {
    this.#state = state;
    this.#session = session;
    this.#firstRequest = state.provider.requests.length;
    let accept!: () => void;
    this.accepted = new Promise((resolve) => {
      accept = () => resolve();
    });
    this.done = this.#run(plan, accept);
    // A case may end, or fail, without waiting for its turn.
    this.done.then(accept, accept);
  }

  /** The turn's next permission prompt. Fails if the turn ends without one. */
  async permission(): Promise<Prompt> {
    const index = this.#nextPrompt++;
    const ended = this.done.then(() => "ended" as const);
    while (!this.#asked[index]) {
      const asked = new Promise((resolve) => this.#state.prompts.once("asked", resolve));
      if ((await Promise.race([asked, ended])) === "ended" && !this.#asked[index]) {
        throw new Error(`The turn ended before permission prompt ${index + 1}. Check that a rule asks about the call.`);
      }
    }
    return this.#promptFor(this.#asked[index]);
  }

  async #run({ earlier, run, answers, replies }: Plan, onAccepted: () => void): Promise<Turn> {
    const { prompts } = this.#state;
    let abandon!: (error: unknown) => void;
    // If an answer cannot be sent, the turn fails now and not at the case's time-out.
    const lostAnswer = new Promise<never>((_, reject) => {
      abandon = reject;
    });
    const onAsked = (request: PermissionRequest): void => {
      if (!this.#isOurs(request.session)) return;
      this.#asked.push(request);
      if (answers === undefined) return;
      this.#answer(request, Array.isArray(answers) ? answers[this.#asked.length - 1] : answers).catch(abandon);
    };
    const onQuestion = (request: QuestionRequest): void => {
      if (!this.#isOurs(request.session)) return;
      if (replies) replyTo(this.#state, request, { replies, earlier: this.#questions.length }).catch(abandon);
      this.#questions.push(...request.questions);
    };
    lostAnswer.catch(() => {});
    prompts.on("asked", onAsked).on("question", onQuestion);
    try {
      const known = new Set([...this.#state.childMessages, ...(await earlier).map(({ id }) => id)]);
      const turn = await this.#collect(await Promise.race([run(onAccepted), lostAnswer]), known);
      this.#refuseUnused("answers than permission prompts", answers, this.#asked);
      this.#refuseUnused("replies than questions", replies, this.#questions);
      return turn;
    } finally {
      prompts.off("asked", onAsked).off("question", onQuestion);
    }
  }

  #refuseUnused(what: string, given: unknown, { length }: unknown[]): void {
    if (!Array.isArray(given) || given.length <= length) return;
    this.#state.caseRun.trip("unused-answer", `The turn has more ${what}: ${given.length} for ${length}. Remove some.`);
  }

  // A prompt with no answer is declined, since the turn would otherwise wait for the case's time-out.
  #answer(request: PermissionRequest, answer: Answer | undefined): Promise<boolean> {
    if (!answer) {
      const what = `${request.tool} (${request.resources.join(", ")})`;
      this.#state.caseRun.trip("unanswered-prompt", `The host asked to allow ${what}. Add an answer to \`answers\`.`);
    }
    const [decision, feedback] =
      typeof answer === "object" ? (["reject", answer.reject] as const) : [answer ?? "reject"];
    return this.#promptFor(request).answer(decision, feedback);
  }

  #promptFor(request: PermissionRequest): Prompt {
    const { workspace, journal } = this.#state;
    const answer = async (decision: Decision, feedback?: string): Promise<boolean> => {
      const accepted = await workspace.permissions.answer(request, decision, feedback);
      journal.record({ kind: "answer", session: request.session, decision, feedback, accepted });
      return accepted;
    };
    return { ...request, answer };
  }

  // A child has always sent a request, which names its parent, before it asks for a permission.
  #isOurs(session: string | null): boolean {
    if (session === this.#session) return true;
    const parent = this.#state.provider.requests.find((request) => request.session === session)?.parent;
    return !!parent && this.#isOurs(parent);
  }

  async #collect(end: TurnEnd, known: Set<string>): Promise<Turn> {
    const { workspace, provider, journal } = this.#state;
    const sent = provider.requests.slice(this.#firstRequest).filter(({ purpose }) => purpose !== "title");
    const read = async (
      session: string,
    ): Promise<{ messages: StoredMessage[]; requests: ModelRequest[]; calls: Call[] }> => {
      const messages = (await workspace.sessions.messages(session)).filter(({ id }) => !known.has(id));
      const calls = messages.flatMap((message) => message.calls);
      for (const call of calls) journal.record(callEvent(session, call));
      return { messages, calls, requests: sent.filter((request) => request.session === session) };
    };
    const others = new Set(
      sent.flatMap(({ session }) => (session && session !== this.#session && this.#isOurs(session) ? session : [])),
    );
    const children: Turn["children"] = [];
    for (const session of others) {
      const { requests, calls, messages } = await read(session);
      for (const { id } of messages) this.#state.childMessages.add(id);
      children.push({ session, requests, calls });
    }
    const own = await read(this.#session);
    if (end.outcome === "failed" && own.requests.length === 0)
      this.#state.caseRun.likelyCause = `A turn failed before the model was asked: ${end.error}`;
    const steps = own.messages.filter(({ role }) => role === "assistant");
    const agents = steps.flatMap(({ agent }) => agent ?? []);
    const asked = { permissions: this.#asked, questions: this.#questions };
    return { ...end, ...own, ...asked, text: steps.at(-1)?.text ?? "", children, agents };
  }
}
