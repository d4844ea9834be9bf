import {
  type BdCall,
  type CellInfo,
  call,
  execute,
  type Rule,
  type Session,
  type Step,
  say,
  type Turn,
  type TurnOptions,
  together,
} from "opencode-assay";

export type Operation = [name: string, input: Record<string, unknown>];

export const OPERATIONS = "claim close create edges find get memories note recall remember update".split(" ");

export const onShell = (effect: Rule["effect"], pattern = "*"): Rule => ({ tool: "shell", pattern, effect });

/** The model calls the operations one after another, and goes on past any that throws. */
export function inTurn(cell: CellInfo, operations: Operation[]): Step[] {
  if (!cell.has("code-mode")) return operations.map(asTool);
  return [execute(`return JSON.stringify([${operations.map((each) => `await ${caught(each)}`)}])`)];
}

/** The model calls them all at once: with `Promise.all` on 2.x, in one response on 1.x. */
export function atOnce(cell: CellInfo, operations: Operation[]): Step[] {
  if (!cell.has("code-mode")) return [together(...operations.map(asTool))];
  return [execute(`return JSON.stringify(await Promise.all([${operations.map(caught)}]))`)];
}

/** Runs a turn of such steps. Each result is what the model got, or `{ thrown }` with the error's text. */
export async function perform(session: Session, steps: Step[], options?: TurnOptions) {
  const turn = await session.prompt("use Beads", [...steps, say("done")], options);
  return { ...turn, results: resultsOf(turn) };
}

export function resultsOf({ calls }: Pick<Turn, "calls">) {
  return calls
    .filter(({ tool }) => tool === "execute" || tool.startsWith("beads_"))
    .flatMap(({ tool, status, output }) =>
      tool === "execute" || status === "completed" ? JSON.parse(output) : { thrown: output },
    );
}

/** The calls that can touch an issue or a memory: all but the probes and prime. */
export const operationsIn = (calls: BdCall[]): BdCall[] =>
  calls.filter(({ argv }) => !["version", "context", "prime"].includes(argv[0]));

export const linesOf = (calls: BdCall[]): string[] => operationsIn(calls).map(({ argv }) => argv.join(" "));

const asTool = ([name, input]: Operation): Step => call(`beads_${name}`, input);

const caught = ([name, input]: Operation): string =>
  `tools.beads.${name}(${JSON.stringify(input)}).catch((error) => ({ thrown: String(error?.message ?? error) }))`;
