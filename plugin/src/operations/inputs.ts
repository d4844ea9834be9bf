import {
  choice,
  described,
  fail,
  InvalidInput,
  id,
  integer,
  key,
  label,
  list,
  memory,
  object,
  optional,
  text,
  title,
} from "./fields.js";

export type Operation = keyof typeof inputs;
export type Input<Name extends Operation> = ReturnType<(typeof inputs)[Name]["read"]>;
export type Call<Name extends Operation = Operation> = { [One in Name]: { operation: One; input: Input<One> } }[Name];
export type Write = Call<(typeof writes)[number]>;

export const defaultLimit = 20;

const writes = ["claim", "note", "update", "close", "create", "remember"] as const;
const statuses = ["open", "in_progress", "blocked", "deferred"] as const;
const priority = described(integer(0, 4), "0 is the most urgent");

const filters = {
  ready: ["parent", "assignee", "labels"],
  list: ["parent", "assignee", "status", "labels"],
  search: ["text", "assignee", "status", "labels"],
  blocked: ["parent", "labels"],
};

export const inputs = {
  find: object(
    {
      view: choice("ready", "list", "search", "blocked"),
      text: optional(text, "What to search for; required for search, and only there"),
      parent: optional(id, "The parent's full id; not for search"),
      assignee: optional(text, "Not for blocked"),
      status: optional(choice(...statuses, "closed"), "Only for list and search"),
      labels: optional(list(label), "An issue must have all of them"),
      limit: optional(integer(1, 50), `Default ${defaultLimit}`),
    },
    ({ view, limit: _, ...given }) => {
      const stray = Object.keys(given).find((name) => !filters[view].includes(name));
      if (stray) fail(stray, `is not a filter of the view ${view}, which takes ${filters[view].join(", ")}`);
      if (view === "search" && given.text === undefined) fail("text", "is required for the view search");
    },
  ),
  get: object({ ids: list(id), include: optional(list(choice("comments", "dependents"), 2)) }),
  edges: object({
    id,
    direction: described(choice("down", "up"), "down: what the issue depends on; up: what depends on it"),
    types: optional(list(id, 1), "Exactly one edge type, such as blocks or parent-child"),
  }),
  memories: object({ search: optional(text, "Matches keys and values") }),
  recall: object({ key }),
  claim: object({ id }),
  note: object({ id, text }),
  update: object({
    id,
    set: object(
      {
        status: optional(choice(...statuses)),
        priority: optional(priority),
        addLabels: optional(list(label)),
        removeLabels: optional(list(label)),
      },
      (set) => {
        if (Object.keys(set).length === 0) fail("set", "must name at least one change");
        const both = set.addLabels?.find((added) => set.removeLabels?.includes(added));
        if (both) fail("set.removeLabels", `must not hold ${both}, which set.addLabels adds`);
      },
    ),
  }),
  close: object({ id, reason: described(text, "What was done, and the evidence") }),
  create: object(
    {
      title: described(title, "At most 500 bytes"),
      type: choice("bug", "feature", "task", "epic", "chore"),
      priority,
      description: optional(text, "The problem, and why it matters"),
      acceptance: optional(text, "Checkable conditions for closing"),
      design: optional(text, "The approach"),
      parent: optional(id, "The parent's full id"),
      discoveredFrom: optional(id, "The full id of the issue during which this was found"),
      labels: optional(list(label)),
    },
    ({ description }) => {
      if (description === "-") fail("description", 'must not be "-", which makes bd read standard input');
    },
  ),
  remember: object({ key, text: memory }, (input) => {
    if (input.key === "schema_version") fail("key", "must not be schema_version, which bd's own field would hide");
  }),
};

export const operations = Object.keys(inputs) as Operation[];

export function readCall(operation: Operation, given: unknown): Call {
  try {
    return { operation, input: inputs[operation].read(given === undefined ? {} : given, "") } as Call;
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new Error(`Invalid input for beads.${operation}: ${error.message}.`);
  }
}

export function isWrite(call: Call): call is Write {
  return writes.some((write) => write === call.operation);
}
