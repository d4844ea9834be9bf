// What a plugin does, and what differs between two of its releases, as a ledger holds them.
import { z } from "zod";
import { sha256 } from "./values.js";

/** In the order in which reports give them. */
export const EFFECT_KINDS = [
  ...["tool", "argument", "command", "agent", "guard", "service"],
  ...["file", "program", "variable", "setting", "text", "cost"],
] as const;

/** One thing that a plugin does. It is the same on both lines of OpenCode for the same behaviour. */
export const pluginEffect = z.object({
  kind: z.enum(EFFECT_KINDS),
  /** Such as a tool's name, or the place of a text. */
  name: z.string(),
  /** What is compared. */
  value: z.string(),
  /** A text as it was sent, where `value` has placeholders. */
  shown: z.string().optional(),
  /** The scenario or the probe that shows it. */
  seenIn: z.string(),
  /** The tool or the agent that it belongs to, as `tool ticket`. */
  partOf: z.string().optional(),
  /** For a tool that was called: whether any call of it worked. */
  works: z.boolean().optional(),
  /** It showed only with made-up values for these variables. */
  madeUp: z.array(z.string()).optional(),
});
export type PluginEffect = z.infer<typeof pluginEffect>;

export const profile = z.object({
  effects: z.array(pluginEffect),
  /** The scenarios and probes that finished. Of any other, the profile says nothing. */
  covers: z.array(z.string()),
  /** On 1.x: each hook, event and client call that was used, with what 2.x has for it. */
  porting: z.array(z.object({ used: z.string(), counterpart: z.string() })),
});
export type Profile = z.infer<typeof profile>;

export const releaseChange = z.object({
  kind: z.enum(EFFECT_KINDS),
  name: z.string(),
  change: z.enum(["added", "removed", "changed"]),
  breaking: z.boolean(),
  before: z.string().optional(),
  after: z.string().optional(),
});
export type ReleaseChange = z.infer<typeof releaseChange>;

export const releaseChanges = z.object({
  /** The other release, as `name@version`, and the digest of its archive. */
  against: z.string(),
  sha256,
  changes: z.array(releaseChange),
  /** The checks that passed with the other release. */
  newlyFailing: z.array(z.string()),
});
export type ReleaseChanges = z.infer<typeof releaseChanges>;
