/** A tool that 2.x offers to scripts only. `schema` covers the required fields of its input that have a plain type. */
export interface CatalogTool {
  name: string;
  schema: { type: "object"; properties: Record<string, object>; required: string[] };
}

/** Reads the catalog of code mode, which 2.x writes into the system text as TypeScript signatures. */
export function catalogTools(system: string): CatalogTool[] {
  return [...system.matchAll(/^ *- tools\.([\w$.]+)\((.*?)\): Promise/gms)].map(([, name = "", input = ""]) => {
    const fields = [...input.matchAll(/^(?: {2}|\{ ?)(\w+): (.*)/gm)].map(([, key = "", type = ""]) => [
      key,
      schemaOf(type),
    ]);
    const properties = Object.fromEntries(fields);
    return { name, schema: { type: "object", properties, required: Object.keys(properties) } };
  });
}

/** The catalog's tools by name. Of a large namespace it shows some, and counts the rest. */
export function catalogNames(system: string): string[] {
  const cut = [...system.matchAll(/^- ([\w$.]+) \((\d+) tools, (\d+) shown\)/gm)];
  const rest = cut.map(([, namespace, all, shown]) => `${Number(all) - Number(shown)} more in ${namespace}`);
  return [...catalogTools(system).map(({ name }) => name), ...rest];
}

function schemaOf(type: string): object {
  const literal = /^"([^"]*)"/.exec(type)?.[1];
  if (literal !== undefined) return { enum: [literal] };
  if (/^Array<|^\w+\[\]/.test(type)) return { type: "array" };
  return { type: /^(string|number|boolean)\b/.exec(type)?.[1] ?? "object" };
}
