import { z } from "zod";

const color = z.string().regex(/^#[0-9a-f]{6}$/);

/** Cells of a terminal that look alike. A `wide` span is one character that takes two cells. */
const span = z.object({
  text: z.string(),
  fg: color.optional(),
  bg: color.optional(),
  bold: z.literal(true).optional(),
  wide: z.literal(true).optional(),
});
export type Span = z.infer<typeof span>;

/** The `rows` of a `screen` event, once parsed. */
export const screenRows = z.array(z.array(span));
export type ScreenRows = z.infer<typeof screenRows>;

export const textOf = (rows: ScreenRows): string =>
  rows.map((row) => row.reduce((line, { text }) => line + text, "").trimEnd()).join("\n");
