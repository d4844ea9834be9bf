import { INPUT_FILES, PROJECT } from "./tool-inputs.js";

/** A use of a plugin, from which a case can be written. */
export type Use = { kind: "tool"; name: string; input: unknown; agent?: string } | { kind: "command"; name: string };

/** The name of the figure in which a check records a use that worked, as JSON. */
export const WORKING_USE = "a use that works";

const literal = (value: unknown): string => JSON.stringify(value);

/** The body of a case that takes `open` and expects this use to work. `from` is a folder to copy into its project. */
export function caseBody(use: Use | undefined, from?: string): string[] {
  const input = use?.kind === "tool" ? literal(use.input) : "";
  const files = Object.entries(INPUT_FILES).filter(([path]) =>
    [path, path.split("/")[0]].some((name) => input.includes(`${name}"`)),
  );
  const settings = [
    from && `from: ${literal(from)}`,
    files.length > 0 && `files: ${literal(Object.fromEntries(files))}`,
  ].filter(Boolean);
  const agent = use?.kind === "tool" && use.agent ? `{ agent: ${literal(use.agent)} }` : "";
  const start = [
    `const project = await open(${settings.length > 0 ? `{ ${settings.join(", ")} }` : ""});`,
    `const session = await project.session(${agent});`,
  ];
  const completed = 'expect(turn.outcome).toBe("completed");';
  if (!use) return [...start, 'const turn = await session.prompt("Hello.", [say("Hello.")]);', completed];
  if (use.kind === "command") {
    return [
      ...start,
      `const turn = await session.command(${literal(use.name)}, "", [maybe(say("Done."))], { answers: "once" });`,
      completed,
    ];
  }
  const step = `call(${literal(use.name)}, ${input.replaceAll(`"${PROJECT}`, 'project.directory + "')})`;
  return [
    ...start,
    `const turn = await session.prompt("Use the tool.", [${step}, say("Done.")], { answers: "once" });`,
    'expect(turn.calls[0].status).toBe("completed");',
  ];
}

export const caseText = (title: string, body: string[], fixtures = "open"): string =>
  [`test(${literal(title)}, async ({ ${fixtures} }) => {`, ...body.map((line) => `  ${line}`), "});"].join("\n");
