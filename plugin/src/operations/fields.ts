import { isObject, type JsonObject } from "../values.js";

/** One input: its JSON Schema for the model, and its check. 1.x validates nothing, so the check is the authority. */
export interface Field<T> {
  schema: JsonObject;
  optional?: boolean;
  /** Gives the value, or throws an `InvalidInput` that names `path`. */
  read(value: unknown, path: string): T;
}

export class InvalidInput extends Error {}

type Shape = Record<string, Field<unknown>>;
type Values<S extends Shape> = { [Name in keyof S]: ReturnType<S[Name]["read"]> };

export const id = string((value) => {
  if (!/^[A-Za-z0-9][A-Za-z0-9._:-]{0,254}$/.test(value)) {
    return "must be 1 to 255 letters, digits or ._:- and begin with a letter or digit";
  }
  return undefined;
});

// Linux allows 128 KiB in one argument.
export const text = boundedText(120_000);
export const title = boundedText(500);
export const memory = boundedText(65_535);

export const label = string((value) => {
  if (/[,"]/.test(value)) return "must hold no comma or double quote";
  return nameProblem(value, 255);
});

export const key = string((value) => (value.startsWith("-") ? 'must not begin with "-"' : nameProblem(value, 200)));

export function choice<const T extends string>(...choices: T[]): Field<T> {
  return {
    schema: { type: "string", enum: choices },
    read: (value, path) => choices.find((one) => one === value) ?? fail(path, `must be one of ${choices.join(", ")}`),
  };
}

export function integer(minimum: number, maximum: number): Field<number> {
  return {
    schema: { type: "integer", minimum, maximum },
    read: (value, path) =>
      typeof value === "number" && Number.isInteger(value) && value >= minimum && value <= maximum
        ? value
        : fail(path, `must be an integer from ${minimum} to ${maximum}`),
  };
}

export function list<T>(item: Field<T>, maxItems = 25): Field<T[]> {
  return {
    schema: { type: "array", items: item.schema, minItems: 1, maxItems },
    read(value, path) {
      if (!Array.isArray(value) || value.length === 0 || value.length > maxItems) {
        fail(path, maxItems === 1 ? "must be a list of exactly one item" : `must be a list of 1 to ${maxItems} items`);
      }
      if (new Set(value).size < value.length) fail(path, "must not repeat an item");
      return Array.from(value, (one, index) => item.read(one, `${path}[${index}]`));
    },
  };
}

/** The schema leaves `additionalProperties` out: under `false`, 2.x strips an unknown field instead of refusing it. */
export function object<S extends Shape>(shape: S, check?: (values: Values<S>) => void): Field<Values<S>> {
  const fields = Object.entries(shape);
  return {
    schema: {
      type: "object",
      properties: Object.fromEntries(fields.map(([name, field]) => [name, field.schema])),
      required: fields.filter(([, field]) => !field.optional).map(([name]) => name),
    },
    read(value, path) {
      if (!isObject(value)) fail(path || "the input", "must be an object");
      const pathOf = (name: string) => (path ? `${path}.${name}` : name);
      const unknown = Object.keys(value).find((name) => !Object.hasOwn(shape, name));
      if (unknown !== undefined)
        fail(pathOf(unknown), `is not a field; the fields are ${Object.keys(shape).join(", ")}`);
      const absent = fields.find(([name, field]) => value[name] === undefined && !field.optional);
      if (absent) fail(pathOf(absent[0]), "is required");
      const given = fields.filter(([name]) => value[name] !== undefined);
      const values = Object.fromEntries(given.map(([name, field]) => [name, field.read(value[name], pathOf(name))]));
      check?.(values as Values<S>);
      return values as Values<S>;
    },
  };
}

export function described<T>(field: Field<T>, description: string): Field<T> {
  return { ...field, schema: { ...field.schema, description } };
}

export function optional<T>(field: Field<T>, description?: string): Field<T | undefined> {
  return { ...(description ? described(field, description) : field), optional: true };
}

export function fail(path: string, problem: string): never {
  throw new InvalidInput(`${path} ${problem}`);
}

function string(problemOf: (value: string) => string | undefined): Field<string> {
  return {
    schema: { type: "string" },
    read(value, path) {
      if (typeof value !== "string") fail(path, "must be a string");
      if (value.trim() === "") fail(path, "must not be blank");
      // Neither survives as an argument.
      if (value.includes("\0") || /\p{Surrogate}/u.test(value)) fail(path, "must hold no NUL or lone surrogate");
      const problem = problemOf(value);
      return problem === undefined ? value : fail(path, problem);
    },
  };
}

function boundedText(bytes: number): Field<string> {
  return string((value) => {
    if (Buffer.byteLength(value) > bytes) return `must be at most ${bytes} bytes of UTF-8`;
    return isLonger(value, 64_000) ? "must be at most 64000 characters" : undefined;
  });
}

function nameProblem(value: string, characters: number): string | undefined {
  if (isLonger(value, characters)) return `must be at most ${characters} characters`;
  if (/\p{Control}/u.test(value)) return "must hold no control character";
  return value === value.trim() ? undefined : "must not begin or end with white space";
}

function isLonger(value: string, characters: number): boolean {
  return value.length > 2 * characters || [...value].length > characters;
}
