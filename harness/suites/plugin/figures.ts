import type { ModelRequest } from "../../../providers/types.js";
import type { Fixtures } from "../../api/fixtures.js";
import { catalogNames } from "./catalog.js";
import { addedLines } from "./judges/compaction.js";
import { beyond } from "./judges/words.js";
import { addedParts } from "./survey/parts.js";
import { FIRST_PROMPT } from "./survey/scenarios.js";
import type { Survey } from "./survey/survey.js";
import { FIGURES } from "./table.js";

/** Records what the plugin costs and what it registers, beside the baseline. */
export function recordFigures(survey: Survey, figure: Fixtures["figure"]): void {
  const { subject, baseline } = survey;
  figure("start-up", subject.startMs, { baseline: baseline.startMs, unit: "ms" });
  const sizes = [
    ["request", subject.seen.first, baseline.seen.first],
    ["subagent's request", subject.seen.child, baseline.seen.child],
  ] as const;
  for (const [title, request, usual] of sizes) {
    if (!request || !usual) continue;
    for (const part of ["system text", "tools", "messages"] as const) {
      figure(`${title}: ${part}`, bytesOf(request)[part], { baseline: bytesOf(usual)[part], unit: "bytes" });
    }
  }
  const registered = registeredBy(survey);
  for (const [kind, names] of Object.entries(registered)) if (names.length > 0) figure(kind, names.join(", "));
  const hasParts = Object.values(registered).some((names) => names.length > 0);
  if (!hasParts && !subject.halted && !differs(survey)) figure(FIGURES.effect, "none");
}

/** The lines that the plugin gave a request of its host, against one from the other host. */
export function givenLines({ subject, baseline }: Survey, request?: ModelRequest, usual?: ModelRequest): string[] {
  if (!request || !usual) return [];
  // A plugin may join its text to the user's prompt, which is not its own.
  const apart = (text: string) => text.replaceAll(FIRST_PROMPT, "\n");
  return addedLines(apart(subject.recording.neutral(request.text)), apart(baseline.recording.neutral(usual.text)));
}

function registeredBy({ subject, baseline }: Survey): Record<string, string[]> {
  const tools = ({ requests }: typeof subject) => requests.flatMap((request) => request.tools.map(({ name }) => name));
  const scripted = ({ seen }: typeof subject) => catalogNames(seen.first?.system.join("\n") ?? "");
  const added = Object.entries(addedParts(subject.parts, baseline.parts)) as [string, { name: string }[]][];
  return {
    [FIGURES.tools]: beyond(tools(subject), tools(baseline)),
    [FIGURES.codeModeTools]: beyond(scripted(subject), scripted(baseline)),
    ...Object.fromEntries(added.map(([kind, parts]) => [kind, parts.map(({ name }) => name)])),
  };
}

function differs({ subject, baseline }: Survey): boolean {
  const traces = ({ requests, recording, seen, output, leftovers }: typeof subject) => {
    const sent = requests.map(({ text, tools, body }) => {
      const { messages: _, system: __, tools: ___, ...settings } = body;
      return `${text}\n${JSON.stringify(tools)}\n${JSON.stringify(settings)}`;
    });
    const rest = [seen.changes, seen.attempts, seen.sessions?.chosen?.title, seen.sessions?.chosen?.agent, leftovers];
    return recording.neutral([...sent, output.stdout, JSON.stringify(rest)].join("\n"));
  };
  return addedLines(traces(subject), traces(baseline)).length > 0;
}

const bytesOf = ({ system, tools, messages }: ModelRequest) => ({
  "system text": Buffer.byteLength(system.join("")),
  tools: Buffer.byteLength(JSON.stringify(tools)),
  messages: Buffer.byteLength(messages.map(({ text }) => text).join("")),
});
