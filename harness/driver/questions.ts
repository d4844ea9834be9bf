import type { Question, QuestionRequest } from "../hosts/types.js";
import type { ProjectState } from "./project-state.js";

/** A choice or free text, several choices, or `null` to dismiss the question. */
export type Reply = string | string[] | null;

/** A list with one reply for each question, in order, or a function that replies to any. */
export type Replies = Reply[] | ((question: Question) => Reply);

/** Replies to the questions of one call. `earlier` counts the questions that its turn asked before. */
export async function replyTo(
  { caseRun, journal }: ProjectState,
  { questions, reply }: QuestionRequest,
  { replies, earlier }: { replies: Replies; earlier: number },
): Promise<void> {
  const given = questions.map((question, at) => (Array.isArray(replies) ? replies[earlier + at] : replies(question)));
  const unanswered = questions.find((_, at) => given[at] === undefined);
  if (unanswered) {
    const example = JSON.stringify([unanswered.choices[0] ?? "yes"]);
    const error = caseRun.trip(
      "unanswered-question",
      `The model asked the user ${JSON.stringify(unanswered.text)}, and the case has no reply. ` +
        `Give the turn one, as in { replies: ${example} }.`,
    );
    await reply(null);
    throw error;
  }
  const isDismissed = given.includes(null);
  journal.action(
    isDismissed ? "dismiss a question" : "reply to a question",
    questions.map(({ text }, at) => ({ question: text, reply: given[at] })),
  );
  await reply(isDismissed ? null : given.map((each) => [each ?? []].flat()));
}
