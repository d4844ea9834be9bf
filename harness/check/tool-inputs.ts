import { Ajv2020 } from "ajv/dist/2020.js";
import { type GenerateSyncOptions, generateSync, type JsonSchema } from "json-schema-faker";
import type { Deed } from "../hosts/tracing/types.js";
import { PLAIN_TEXT, PROJECT } from "../record/actions.js";
import type { Input } from "../record/seen.js";
import { INPUT_FOLDER, INPUT_HOST } from "../record/user.js";

/** The part of JSON Schema that chooses a value here. */
interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
  format?: string;
  enum?: unknown[];
  default?: unknown;
  examples?: unknown[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  /** What the tool was seen to take it for. */
  seenAs?: "command" | "file" | "folder";
}

/** The values that one input gives to each kind of field. */
interface Values {
  text: string;
  file: string;
  folder: string;
  command: string;
  /** The default is `text`. */
  id?: string;
  /** Numbers, flags and lists are at their most. */
  most?: boolean;
  /** A field's own default or example comes first. */
  given?: boolean;
  /** So does an example in the description of a free text. */
  described?: boolean;
}

const PLAIN: Values = { text: PLAIN_TEXT, file: `${INPUT_FOLDER}/example.js`, folder: INPUT_FOLDER, command: "pwd" };
const ACCENTS: Values = { ...PLAIN, text: 'café 雪 🦀 "quoted"', file: `${INPUT_FOLDER}/café 雪.txt` };
const MISSING: Values = { ...PLAIN, file: `${INPUT_FOLDER}/missing.txt`, folder: `${INPUT_FOLDER}/missing` };
const MARKED: Values = { ...PLAIN };
const EMPTY: Values = { text: "", file: "", folder: "", command: "" };

const LEAST: GenerateSyncOptions = { optionalsProbability: 0 };
const EVERY_FIELD: GenerateSyncOptions = { alwaysFakeOptionals: true };
const MOST_CHOICES = 16;
const SEEDS_OF_A_UNION = [2, 3, 4];

const KINDS = [
  ["command", /(^| )(command|cmd|script|code|shell)s?( line)?$/],
  ["id", /(^| )ids?$/],
  ["folder", /(^| )(dir|directory|directories|folder|cwd|workdir|root)s?( path)?$/],
  ["file", /(^| )(file|path|filepath|filename|file name|dest|destination)s?$/],
] as const;
/** For a field whose name says nothing. */
const DESCRIBED_KINDS = [
  ["command", /\b(shell|bash) (command|script)|\bcommand (line )?to (run|execute)/i],
  ["folder", /^(the |an? )?(\w+ )?(directory|folder)\b|\bpath (of|to) (the |an? )?(\w+ )?(directory|folder)/i],
  ["file", /^(the |an? )?(\w+ )?(path|file(name)?)\b(?! (content|type|extension))|\bfile to (read|write|edit)/i],
] as const;
const WAITS = /(^| )(timeout|wait|delay|sleep|duration|interval|seconds|secs|ms|minutes|ttl)\b/;
const MILLISECONDS = /\b(ms|millis\w*)\b/i;
const EXAMPLE = /\b(?:e\.g\.|for example|example:)[,:]?\s*(?:(["'`])(.+?)\1|(.+?)\.?$)/im;
const LANGUAGES = ["shell", "bash", "sh"];

const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false, addUsedSchema: false });

/**
 * Valid inputs for a tool, the same on every run. The first is the least that its schema asks for. `id` is one that
 * another tool has given out.
 */
export function inputsFor(schema: unknown, id?: string): Input[] {
  const root = (schema ?? {}) as Schema;
  const choices = Object.entries(root.properties ?? {}).flatMap(([key, field]) =>
    (field.enum ?? []).map((choice) => withField(root, key, choice)),
  );
  const unions = /"(anyOf|oneOf)":\[\{[^\]]*"properties"/.test(JSON.stringify(root)) ? SEEDS_OF_A_UNION : [];
  const all = [
    generate(root, PLAIN, LEAST),
    generate(root, { ...PLAIN, given: true }, EVERY_FIELD),
    generate(root, { ...PLAIN, most: true }, EVERY_FIELD),
    generate(root, EMPTY, LEAST),
    generate(requiring(root, "file"), ACCENTS, LEAST),
    generate(requiring(root, "file", "folder"), MISSING, LEAST),
    generate(id ? requiring(root, "id") : root, { ...PLAIN, id }, LEAST),
    generate(root, { ...PLAIN, given: true, described: true }, LEAST),
    ...choices.slice(0, MOST_CHOICES).map((choice) => generate(choice, PLAIN, EVERY_FIELD)),
    ...unions.map((seed) => generate(root, PLAIN, { ...EVERY_FIELD, seed })),
  ];
  const valid = all.filter((input): input is Input => isValid(root, input));
  return [...new Map(valid.map((input) => [JSON.stringify(input), input])).values()];
}

/** An input with a mark of its own in each free text. There is none if the tool takes no such text. */
export function markedInput(schema: unknown): Input | undefined {
  const input = generate((schema ?? {}) as Schema, MARKED, EVERY_FIELD);
  return isValid((schema ?? {}) as Schema, input) && JSON.stringify(input).includes(markOf("")) ? input : undefined;
}

/** The schema, with what became of each field's mark in a call with `markedInput`. */
export function withKindsSeen(schema: unknown, deeds: Deed[], project: string): unknown {
  const seenAs = (mark: string): Schema["seenAs"] => {
    const path = `${project}/${mark}`;
    const has = (kinds: RegExp) => deeds.some(({ kind, target }) => kinds.test(kind) && target === path);
    if (has(/listed/) || deeds.some(({ kind, detail }) => kind === "started" && detail === path)) return "folder";
    if (deeds.some(({ kind, target }) => kind === "started" && target.split(" ").includes(mark))) return "command";
    return has(/read|wrote|not found/) ? "file" : undefined;
  };
  const note = ([key, field]: [string, Schema & { items?: Schema }]) => {
    const seen = { seenAs: seenAs(markOf(wordsOf(key))) };
    return [key, field?.items ? { ...field, ...seen, items: { ...field.items, ...seen } } : { ...field, ...seen }];
  };
  return JSON.parse(JSON.stringify(schema ?? {}), (_, node) =>
    node?.type === "object" && node.properties
      ? { ...node, properties: Object.fromEntries(Object.entries<Schema>(node.properties).map(note)) }
      : node,
  );
}

const markOf = (name: string): string => `assay-mark-${name.replace(/\W+/g, "-")}`;

/** The id that a tool's result gives out, as in `ID: pty_1a2b` or `"id": "T-1"`. */
export const idIn = (output: string): string | undefined =>
  /(?:\b|_)(?:id|ID|Id)["']?\s*[:=]\s*["'`]?([\w.-]*\d[\w-]*)/.exec(output)?.[1];

/** A refusal may list the values that the tool takes. Gives the refused input with the first of them. */
export function inputListedIn(calls: { input: Input; result?: { output: string } }[]): Input | undefined {
  const plain = JSON.stringify(PLAIN_TEXT);
  const refused = calls.find(({ input }) => JSON.stringify(input).includes(plain));
  const [, value] = /: ["'`]?([\w./-]+)["'`]?(?:,| or| \|) /.exec(refused?.result?.output ?? "") ?? [];
  return value ? JSON.parse(JSON.stringify(refused?.input).replaceAll(plain, JSON.stringify(value))) : undefined;
}

/** Inputs that have a tool run `touch <file>`, or write that file. There are none if it takes no such thing. */
export function inputsNaming(schema: unknown, kind: "command" | "file", file: string): Input[] {
  const root = requiring((schema ?? {}) as Schema, kind);
  const input = generate(root, { ...PLAIN, [kind]: kind === "command" ? `touch ${file}` : file }, LEAST);
  const fields = Object.entries(root.properties ?? {});
  const [args, argsField] = fields.find(([key]) => /^arg(s|v|uments)$/.test(key)) ?? [];
  if (!input || !JSON.stringify(input).includes(file)) {
    // A tool that takes only arguments may hand them to git, and `git init` is denied.
    const forGit = args && { ...input, [args]: argsField?.type === "array" ? ["init", file] : `init ${file}` };
    return kind === "command" && forGit && isValid(root, forGit) ? [forGit] : [];
  }
  const languages = fields.flatMap(([key, field]) => {
    const language = field.enum?.find((choice) => LANGUAGES.includes(String(choice)));
    return language ? [[key, language]] : [];
  });
  const whole = { ...input, ...Object.fromEntries(languages) };
  // Some tools take the program and its arguments apart.
  const program = Object.keys(input).find((key) => input[key] === `touch ${file}`);
  const apart = program && args ? [{ ...whole, [program]: "touch", [args]: [file] }] : [];
  return [whole, ...apart].filter((each) => isValid(root, each));
}

/** The input without one of its optional fields, for each that it has. */
export function smallerInputs(schema: unknown, input: Input): Input[] {
  const without = (key: string) => Object.fromEntries(Object.entries(input).filter(([name]) => name !== key));
  return Object.keys(input)
    .map(without)
    .filter((each) => isValid((schema ?? {}) as Schema, each));
}

function generate(schema: Schema, values: Values, options: GenerateSyncOptions): Input | undefined {
  const outputTransform = (value: unknown, field: JsonSchema, path: string) =>
    typeof field === "object" ? choose(value, field as Schema, wordsOf(path), values) : value;
  try {
    const { $schema: _, ...rest } = schema as Input;
    const settings = {
      seed: 1,
      maxDepth: 6,
      maxDefaultItems: 2,
      failOnInvalidTypes: false,
      outputTransform,
      ...options,
    };
    return generateSync(
      { type: "object", ...filled(rest, values === EMPTY ? 0 : values.most ? 2 : 1) } as JsonSchema,
      settings,
    ) as Input;
  } catch {
    // The library cannot satisfy this schema, or the schema is none. "valid tools" judges that.
    return undefined;
  }
}

/** The schema with a set length for each list, and text wherever it allows anything. */
function filled(schema: Input, length: number): Input {
  return JSON.parse(JSON.stringify(schema), (_, node) => {
    if (node?.type === "object" && node.properties && typeof node.properties === "object") {
      const typed = Object.entries<object>(node.properties).map(([key, field]) => [key, typedOrText(field)]);
      return { ...node, properties: Object.fromEntries(typed), additionalProperties: false };
    }
    if (node?.type !== "array" || node.prefixItems) return node;
    const count = Math.min(Math.max(length, node.minItems ?? 0), node.maxItems ?? Number.POSITIVE_INFINITY);
    return { ...node, items: typedOrText(node.items ?? {}), minItems: count, maxItems: count };
  });
}

const typedOrText = (field: object): object =>
  ["type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"].some((key) => key in Object(field))
    ? field
    : { ...field, type: "string" };

/** Puts an ordinary value in place of the library's random one, where the field takes it. */
function choose(random: unknown, field: Schema, name: string, values: Values): unknown {
  const given = values.given ? [field.default, field.examples?.[0]] : [];
  const candidates = [...given, field.enum?.[0], ...ordinary(random, field, name, values)];
  return candidates.find((value) => value !== undefined && isValid(field, value)) ?? random;
}

function ordinary(random: unknown, field: Schema, name: string, values: Values): unknown[] {
  if (typeof random === "boolean") return [values.most ?? false];
  if (typeof random === "number") {
    const least = field.minimum ?? (field.exclusiveMinimum === undefined ? 0 : field.exclusiveMinimum + 1);
    // Process 1 is the sandbox, and a long wait that was asked for is no hang.
    if (/(^| )(pid|port)$/.test(name)) return [49_999];
    // A limit of one millisecond would race with the tool's work.
    if (WAITS.test(name)) return [MILLISECONDS.test(`${name} ${field.description}`) ? 1000 : 1, 1, least];
    if (values.most) return [Math.min(field.maximum ?? 100, 100), least];
    return values === EMPTY ? [Math.max(least, 0), least] : [1, least];
  }
  if (typeof random !== "string") return [];
  if (/^ur[il]/.test(field.format ?? "") || (values !== EMPTY && /(^| )(url|uri|link|endpoint)s?$/.test(name))) {
    return [`https://${INPUT_HOST}/page`];
  }
  if (field.format) return [];
  const kind = kindOf(name, field);
  // A folder that is not there would end the call before any other field is used.
  if (values === MARKED && kind !== "folder") return [markOf(name)];
  const isAbsolute =
    (kind === "file" || kind === "folder") && values[kind] && /\babsolute\b/i.test(field.description ?? "");
  const text = `${isAbsolute ? `${PROJECT}/` : ""}${values[kind ?? "text"] ?? values.text}`;
  const [, , quoted, bare] = (values.described && !kind && EXAMPLE.exec(field.description ?? "")) || [];
  return [
    quoted ?? bare,
    text,
    (PLAIN[kind ?? "text"] ?? PLAIN.text).padEnd(field.minLength ?? 0, "x").slice(0, field.maxLength),
  ];
}

/** A field's name and description are only hints for its input: a tool may hand a text to native code, unseen. */
function kindOf(name: string, { description = "", seenAs }: Schema): Schema["seenAs"] | "id" {
  const [hinted] =
    KINDS.find(([, pattern]) => pattern.test(name)) ??
    DESCRIBED_KINDS.find(([, pattern]) => pattern.test(description)) ??
    [];
  // A program may take a path, and a look at a path does not tell a file from a folder.
  return hinted && hinted !== "id" ? hinted : (seenAs ?? hinted);
}

/** The last name in a JSON pointer, as words: `/files/0/filePath` gives "file path". */
function wordsOf(pointer: string): string {
  const name = pointer.split("/").findLast((part) => !/^\d*$/.test(part)) ?? "";
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();
}

function requiring(schema: Schema, ...kinds: string[]): Schema {
  const keys = Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    kinds.includes(kindOf(wordsOf(key), Object(field)) ?? "") ? key : [],
  );
  return { ...schema, required: [...new Set([...(Array.isArray(schema.required) ? schema.required : []), ...keys])] };
}

const withField = (schema: Schema, key: string, choice: unknown): Schema => ({
  ...schema,
  properties: { ...schema.properties, [key]: { enum: [choice] } },
});

function isValid(schema: Schema, value: unknown): boolean {
  try {
    const { $schema: _, ...rest } = schema as Input;
    return value !== undefined && ajv.validate(schemaFor(JSON.stringify(rest)), value) === true;
  } catch {
    // A part of a schema that refers to the whole, or a schema that is none, cannot say.
    return value !== undefined;
  }
}

// ajv compiles a schema once for each object.
const schemas = new Map<string, object>();
const schemaFor = (text: string): object =>
  schemas.get(text) ?? (schemas.set(text, JSON.parse(text)).get(text) as object);
