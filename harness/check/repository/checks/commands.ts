import { quote } from "../../../components/problems.js";
import { type ModelRequest, maybe, type Project, type Step } from "../../../index.js";
import { about, expectNoFindings, lacks, type RepositoryCheck } from "../findings.js";
import { itemsOf, openRepository } from "../open.js";

export const commands: RepositoryCheck = {
  title: "each command dispatches",
  async run(fixtures) {
    if (itemsOf(fixtures, "command").length === 0) fixtures.notApplicable("There is no command.");
    const repository = await openRepository(fixtures, { kind: "command" });
    const dispatch = fixtures.cell.has("cli-command") ? runInCli : runInSession;
    const findings: string[] = [];
    for (const command of repository.listed) {
      const project = await repository.project();
      // A command can run in a child session, so which session asks, and how often, is the host's choice.
      project.tolerate();
      const { requests, error } = await dispatch(project, command.name, repository.script().map(maybe));
      const sent = requests.flatMap(({ messages }) => messages.filter(({ role }) => role === "user"));
      const hint = command.fields.agent ? `. The command names the agent ${quote(command.fields.agent)}` : "";
      if (error) findings.push(about(command, `failed: ${error}${hint}`));
      else if (sent.every(({ text }) => lacks(text, command.excerpts)))
        findings.push(about(command, "ran, and its template did not reach the model"));
    }
    expectNoFindings(fixtures, "each command's template reaches the model", findings, repository.unlisted);
  },
};

type Dispatched = Promise<{ requests: ModelRequest[]; error?: string }>;

async function runInCli(project: Project, command: string, steps: Step[]): Dispatched {
  const input = { command, args: "assay-argument" };
  const { exit, requests, events, stderr } = await project.cli(input, steps, { auto: true });
  const printed = events.find(({ type }) => type === "error")?.error ?? stderr.trim().slice(-300);
  return exit === 0
    ? { requests }
    : { requests, error: `\`opencode run --command\` exited ${exit} with ${quote(printed)}` };
}

async function runInSession(project: Project, command: string, steps: Step[]): Dispatched {
  const turn = await (await project.session()).command(command, "assay-argument", steps, { answers: "once" });
  const requests = [turn, ...turn.children].flatMap((each) => each.requests);
  return turn.outcome === "completed" ? { requests } : { requests, error: turn.error ?? turn.outcome };
}
