// The fields and types of `Schema` in google/ai/generativelanguage/v1beta/content.proto.
const FIELDS = new Set(
  `type format title description nullable enum items maxItems minItems properties required minProperties maxProperties
  minimum maximum minLength maxLength pattern example anyOf propertyOrdering default`.split(/\s+/),
);
const TYPES = ["STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"];

type Schema = Record<string, unknown>;

/**
 * Why Gemini would refuse the parameters of a function. `parameters` is a subset of OpenAPI's schema, and is checked
 * field by field. `parametersJsonSchema` is any JSON Schema of an object.
 */
export function whySchemaRefused(declaration: {
  parameters?: unknown;
  parametersJsonSchema?: unknown;
}): string | undefined {
  const { parameters, parametersJsonSchema: json } = declaration;
  if (parameters != null && json != null) return "parameters and parametersJsonSchema exclude each other";
  if (parameters != null) return problemsIn(parameters, "parameters").next().value ?? undefined;
  const isOther = json != null && (!isSchema(json) || (typeof json.type === "string" && !/^object$/i.test(json.type)));
  return isOther ? "parametersJsonSchema must describe an object" : undefined;
}

function* problemsIn(schema: unknown, path: string): Generator<string, void> {
  if (!isSchema(schema)) return yield `${path} is ${JSON.stringify(schema)}, and must be one schema object`;
  for (const field of Object.keys(schema)) {
    const camelCase = field.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    if (!FIELDS.has(camelCase)) yield `${path} has "${field}", which is no field of Gemini's Schema`;
  }
  for (const reason of ownProblems(schema)) yield `${path}.${reason}`;
  if (schema.items != null) yield* problemsIn(schema.items, `${path}.items`);
  for (const field of ["properties", "anyOf"]) {
    for (const [key, inner] of Object.entries(schema[field] ?? {}))
      yield* problemsIn(inner, `${path}.${field}[${key}]`);
  }
}

// The reference calls `type` required, yet `anyOf` stands without one. So its lack counts only where another field needs it.
function* ownProblems({ type: given, items, properties, required, enum: values }: Schema): Generator<string> {
  const type = typeof given === "string" ? given.toUpperCase() : given;
  if (type != null && !TYPES.includes(type as string)) yield `type is ${JSON.stringify(given)}, and must be one type`;
  if (type === "ARRAY" && (items == null || JSON.stringify(items) === "{}"))
    yield "items is missing, and an array needs it";
  if (Array.isArray(values) && values.length > 0) {
    if (values.some((value) => typeof value !== "string")) yield "enum may hold only strings";
    if (type !== "STRING") yield "enum is only allowed for a string";
    if (values.includes("")) yield "enum cannot hold an empty string";
  }
  if (type !== "OBJECT" && Object.keys(properties ?? {}).length > 0) {
    yield "properties is only allowed for an object";
  }
  for (const name of Array.isArray(required) ? required : []) {
    if (!Object.hasOwn(properties ?? {}, name)) yield `required names "${name}", which is not among the properties`;
  }
}

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
