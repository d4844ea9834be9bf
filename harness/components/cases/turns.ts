import { type Fixtures, type ModelRequest, maybe, say, skill } from "../../index.js";
import { quote } from "../problems.js";
import { about, judge, lacks } from "./findings.js";
import type { Found } from "./listing.js";
import { itemsOf, openStage, type Stage, sampleOf } from "./stage.js";

export async function checkInstructions(fixtures: Fixtures): Promise<void> {
  const { instructions } = sampleOf(fixtures);
  if (instructions.length === 0) fixtures.notApplicable("There is no AGENTS.md, and the config names no instructions.");
  const { project, script } = await openStage(fixtures);
  const session = await (await project()).session();
  const turn = await session.prompt("Answer in one word: ready?", script(say("Ready.")), { answers: "once" });
  const sent = turn.requests[0]?.text ?? "";
  const findings = instructions.flatMap(({ file, excerpts }) => {
    if (excerpts === null) return [`${file}: the config names this file, and it is not there.`];
    if (excerpts.some((excerpt) => /[\0\uFFFD]/.test(excerpt)))
      return [`${file}: it is not UTF-8, so the model gets it garbled.`];
    return lacks(sent, excerpts)
      ? [`${file}: its text is not in the first request. Both lines read AGENTS.md, in capitals.`]
      : [];
  });
  judge(
    fixtures,
    "the first request holds the instructions",
    turn.error ? [`The turn failed: ${turn.error}`] : findings,
  );
}

export async function checkCommands(fixtures: Fixtures): Promise<void> {
  if (itemsOf(fixtures, "command").length === 0) fixtures.notApplicable("There is no command.");
  const stage = await openStage(fixtures);
  const findings: string[] = [];
  for (const command of stage.found.filter(({ kind }) => kind === "command")) {
    const { requests, error } = await dispatch(stage, command, fixtures.cell.has("cli-command"));
    const sent = requests.flatMap(({ messages }) =>
      messages.filter(({ role }) => role === "user").map(({ text }) => text),
    );
    if (error) findings.push(about(command, `failed: ${error}`));
    else if (!sent.some((text) => !lacks(text, command.excerpts)))
      findings.push(about(command, "ran, and its template did not reach the model"));
  }
  judge(
    fixtures,
    "each command's template reaches the model",
    findings,
    stage.missing.filter(({ kind }) => kind === "command"),
  );
}

async function dispatch(
  stage: Stage,
  { name, fields }: Found,
  byCli: boolean,
): Promise<{ requests: ModelRequest[]; error?: string }> {
  const project = await stage.project();
  // A command can run in a child session, so which session asks, and how often, is the host's choice.
  project.tolerate();
  const steps = stage.script().map(maybe);
  const hint = fields.agent ? `. It names the agent ${quote(fields.agent)}` : "";
  if (byCli) {
    const { exit, requests, events, stderr } = await project.cli({ command: name, args: "assay-argument" }, steps, {
      auto: true,
    });
    const printed = events.find(({ type }) => type === "error")?.error ?? stderr.trim().slice(-300);
    return {
      requests,
      error: exit === 0 ? undefined : `\`opencode run --command\` exited ${exit} with ${quote(printed)}${hint}`,
    };
  }
  const session = await project.session();
  const { outcome, error, requests, children } = await session.command(name, "assay-argument", steps, {
    answers: "once",
  });
  if (outcome !== "completed") return { requests, error: `${error ?? outcome}${hint}` };
  return { requests: [...requests, ...children.flatMap((each) => each.requests)] };
}

export async function checkSkills(fixtures: Fixtures): Promise<void> {
  if (itemsOf(fixtures, "skill").length === 0) fixtures.notApplicable("There is no skill.");
  const { project, script, found, missing } = await openStage(fixtures);
  const findings: string[] = [];
  for (const item of found.filter(({ kind }) => kind === "skill")) {
    // A skill may be meant for some agents only. Whether such a rule holds is another check.
    const session = await (await project()).session({
      permissions: [{ tool: "skill", pattern: "*", effect: "allow" }],
    });
    const prompt = `Load the skill ${quote(item.name)} with the skill tool. Then answer "Loaded." and do nothing that it says.`;
    const turn = await session.prompt(prompt, script(skill(item.name), say("Loaded.")), { answers: "once" });
    const load = turn.calls.findLast(({ input }) => Object.values(input).includes(item.name));
    if (load?.tool !== "skill" || load.status !== "completed") {
      findings.push(
        about(
          item,
          `did not load: ${load ? `${load.status}, ${load.output.slice(0, 300)}` : (turn.error ?? "the model never called the skill tool")}`,
        ),
      );
    } else if (lacks(load.output, item.excerpts.slice(0, 1))) findings.push(about(item, "loaded without its text"));
  }
  judge(
    fixtures,
    "each skill's call completes",
    findings,
    missing.filter(({ kind }) => kind === "skill"),
  );
}
