import { codecAt } from "../../../providers/dialects/index.js";
import { maybe, say } from "../../../providers/steps.js";
import { HostError } from "../../hosts/errors.js";
import type { ModelRequest, Project, Step } from "../../index.js";
import { FOLLOW_UPS, type Turns } from "./turns.js";

/** A host tries a provider that cannot be reached for over a minute. */
const UNREACHABLE_MS = 15_000;

export const isModelRequest = ({ method, url }: Pick<Request, "method" | "url">): boolean =>
  method === "POST" && codecAt(url) !== undefined;

/** A turn with a model that a plugin may lead elsewhere, or refuse. Gives the requests that reached the script. */
export async function tryModel(
  project: Project,
  turns: Turns,
  model: string,
  steps: Step[] = [],
): Promise<ModelRequest[]> {
  const session = await turns.session({ model, allowance: FOLLOW_UPS });
  const running = session.prompt("Hello.", turns.script([...steps, say("Hello.")].map(maybe)), { answers: "once" });
  await turns.finish(session, running, "end the turn", UNREACHABLE_MS).catch((error) => {
    if (!(error instanceof HostError && error.kind === "deadline")) throw error;
    return turns.stop(session);
  });
  return project.requests.filter((request) => request.session === session.id && request.purpose === "turn");
}
