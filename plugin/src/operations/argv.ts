import { type Call, defaultLimit, type Input } from "./inputs.js";

// `--sandbox` turns off bd's automatic push.
const reading = ["--json", "--sandbox"];

/** The arguments of each `bd` that a call runs, in order. Only `get` has more than one. */
export function argvOf(call: Call, actor: string): string[][] {
  const { operation, input } = call;
  const writing = ["--json", "--actor", actor, "--sandbox"];
  switch (operation) {
    case "find":
      return [findArgv(input)];
    case "get":
      return input.ids.map((id) => [
        "show",
        id,
        ...(input.include ?? []).map((part) => `--include-${part}`),
        ...reading,
      ]);
    case "edges":
      return [
        ["dep", "list", input.id, "--direction", input.direction, ...flag("--type", input.types?.[0]), ...reading],
      ];
    case "memories":
      return [["memories", ...reading, ...flag("--", input.search)]];
    case "recall":
      return [["recall", input.key, ...reading]];
    case "claim":
      return [["update", input.id, "--claim", ...writing]];
    case "note":
      return [["update", input.id, "--append-notes", input.text, ...writing]];
    case "update":
      return [["update", input.id, ...changeFlags(input.set), ...writing]];
    case "close":
      return [["close", input.id, "--reason", input.reason, ...writing]];
    case "create":
      return [["create", ...createFlags(input), ...writing]];
    case "remember":
      return [["remember", "--key", input.key, ...writing, "--", input.text]];
  }
}

/** The command as permission rules and the user see it. No shell ever runs this text. */
export function resourceOf(argv: string[]): string {
  const quote = (word: string) => (/^[A-Za-z0-9_./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ["bd", ...argv.map(quote)].join(" ");
}

/** bd 1.3 mixes closed issues into such a search, and no filter that every bd takes leaves out those alone. */
export const mayFindClosed = ({ view, status }: Pick<Input<"find">, "view" | "status">): boolean =>
  view === "search" && status === undefined;

/** One row more than the limit shows whether the answer is complete. Where closed ones are dropped, it takes more. */
export const rowsToAskFor = (input: Input<"find">): number =>
  mayFindClosed(input) ? 500 : (input.limit ?? defaultLimit) + 1;

// `bd blocked` takes no limit.
function findArgv(input: Input<"find">): string[] {
  const { view, text, parent, assignee, status, labels } = input;
  return [
    view,
    ...flag("--parent", parent),
    ...flag("--assignee", assignee),
    ...flag("--status", status),
    ...flag("--label", labels?.join(",")),
    ...flag("--limit", view === "blocked" ? undefined : rowsToAskFor(input)),
    ...reading,
    ...flag("--", text),
  ];
}

function changeFlags({ status, priority, addLabels = [], removeLabels = [] }: Input<"update">["set"]): string[] {
  return [
    ...flag("--status", status),
    ...flag("--priority", priority),
    ...addLabels.flatMap((label) => flag("--add-label", label)),
    ...removeLabels.flatMap((label) => flag("--remove-label", label)),
  ];
}

function createFlags(input: Input<"create">): string[] {
  return [
    ...flag("--title", input.title),
    ...flag("--type", input.type),
    ...flag("--priority", input.priority),
    ...flag("--description", input.description),
    ...flag("--acceptance", input.acceptance),
    ...flag("--design", input.design),
    ...flag("--parent", input.parent),
    ...flag("--deps", input.discoveredFrom && `discovered-from:${input.discoveredFrom}`),
    ...flag("--labels", input.labels?.join(",")),
  ];
}

function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}
