import type { JsonObject } from "../values.js";
import type { Operation } from "./inputs.js";
import { reasons } from "./refusals.js";
import type { Status } from "./replies.js";

type Properties = Record<string, JsonObject>;

const string = { type: "string" };
const integer = { type: "integer" };
const boolean = { type: "boolean" };
const booleanOrUnknown = { anyOf: [boolean, { type: "null" }] };
const anyObject = { type: "object", additionalProperties: true };

const summary = object(
  { id: string },
  { title: string, status: string, priority: integer, type: string, assignee: string },
);
const issue = { ...object({ id: string }, { title: string, status: string }), additionalProperties: true };
const edge = { ...object({ id: string, dependency_type: string }, { status: string }), additionalProperties: true };
const fetched = {
  complete: boolean,
  failed: array(object({ id: string, detail: string })),
  issues: { type: "object", additionalProperties: issue },
};
const remembered = { reference: string, commitIndeterminate: boolean, data: anyObject };

/** Each result as a union on `status`. Without these, code mode hands a program a string instead of an object. */
export const outputs: Record<Operation, JsonObject> = {
  find: read(anyObject, {
    acknowledged: {
      view: string,
      scope: anyObject,
      limit: integer,
      complete: booleanOrUnknown,
      records: array(summary),
    },
  }),
  get: read(array(string), { acknowledged: fetched, partial: fetched }),
  edges: read(string, {
    acknowledged: { direction: string, scope: anyObject, complete: booleanOrUnknown, records: array(edge) },
  }),
  memories: read(anyObject, { found: { memories: { type: "object", additionalProperties: string } } }),
  recall: read(string, { found: { reference: string, value: string }, missing: { reference: string } }),
  claim: write(string, "not-claimed", { acknowledged: { reference: string, issue } }),
  note: write(string, "refused", { acknowledged: { reference: string, issue } }),
  update: write(string, "refused", { acknowledged: { reference: string, issue } }),
  close: write(string, "refused", { acknowledged: { reference: string, reasonRecorded: boolean, issue } }),
  create: write(anyObject, "refused", { acknowledged: { reference: string, issue } }, { linked: booleanOrUnknown }),
  remember: write(string, "refused", { acknowledged: remembered, "landed-uncommitted": remembered }),
};

type Successes = Partial<Record<Status, Properties>>;

function read(target: JsonObject, successes: Successes): JsonObject {
  const variants = Object.entries({ ...successes, failed: { detail: string } });
  return { anyOf: variants.map(([status, fields]) => variant(status, { target, ...fields })) };
}

function write(target: JsonObject, refusal: Status, successes: Successes, optional: Properties = {}): JsonObject {
  const common = { target, actor: string };
  return {
    anyOf: [
      ...Object.entries(successes).map(([status, fields]) => variant(status, { ...common, ...fields }, optional)),
      variant(refusal, { ...common, reason: { type: "string", enum: reasons }, detail: string }, { holder: string }),
      variant("uncertain", { ...common, detail: string }),
    ],
  };
}

function variant(status: string, required: Properties, optional: Properties = {}): JsonObject {
  const fields = { status: { type: "string", enum: [status] }, operation: string, ...required };
  return object(fields, { ...optional, detail: string });
}

function object(required: Properties, optional: Properties = {}): JsonObject {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
}

function array(items: JsonObject): JsonObject {
  return { type: "array", items };
}
