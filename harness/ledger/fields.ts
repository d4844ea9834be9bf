import { z } from "zod";
import { type BlobRef, blobRef, sha256, type Text, text } from "./values.js";

/** A function that is absent, or returns nothing, leaves the field as it is. */
export interface FieldMap {
  /** A field that may be stored in blobs. */
  text?(value: Text): Text | undefined;
  /** Any other free string. Digests and enumerated values are not free. */
  string?(value: string): string | undefined;
  file?(value: BlobRef): BlobRef | undefined;
}

/** Copies a value with its fields mapped. The schema says which is which, so a new field needs no code here. */
export function mapFields<Value>(schema: z.core.$ZodType, value: Value, map: FieldMap): Value {
  return visit(schema, value, map) as Value;
}

/** Every free string and text of a value, and the digests of the files that it keeps. */
export function listFields(schema: z.core.$ZodType, value: unknown): { texts: Text[]; files: string[] } {
  const texts: Text[] = [];
  const files: string[] = [];
  visit(schema, value, {
    text: (found) => void texts.push(found),
    string: (found) => void texts.push(found),
    file: (found) => void (found.withheld || files.push(found.blob)),
  });
  return { texts, files };
}

function visit(schema: z.core.$ZodType | undefined, value: unknown, map: FieldMap): unknown {
  if (value === undefined || value === null || schema === sha256) return value;
  if (schema === text) return map.text?.(value as Text) ?? value;
  if (schema === blobRef) return map.file?.(value as BlobRef) ?? value;
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return visit(schema.unwrap(), value, map);
  if (typeof value === "string") return map.string?.(value) ?? value;
  if (Array.isArray(value)) {
    return value.map((item) => visit(schema instanceof z.ZodArray ? schema.element : undefined, item, map));
  }
  if (typeof value !== "object") return value;
  const shape = shapeOf(schema, value as Record<string, unknown>);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(shape?.[key], item, map)]));
}

function shapeOf(schema: z.core.$ZodType | undefined, value: Record<string, unknown>): z.ZodRawShape | undefined {
  if (schema instanceof z.ZodObject) return schema.shape;
  if (!(schema instanceof z.ZodDiscriminatedUnion)) return undefined;
  const key = schema.def.discriminator;
  return (schema.options as z.ZodObject[]).find((option) => option.shape[key].value === value[key])?.shape;
}
