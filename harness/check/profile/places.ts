// Where a plugin's text can reach the model, and what shows the rest of its effects.

export const TEXT_PLACES = {
  turn: "a turn",
  subagent: "a subagent's turn",
  compaction: "a compaction",
  compacted: "the turn after a compaction",
  prompt: "a prompt of its own",
  toast: "a toast",
} as const;

/** Many plugins tell the models of these providers apart. */
export const PROVIDER_PLACES = new Map(
  ["anthropic", "openai", "google"].map((provider) => [`a turn with a model of ${provider}`, provider]),
);

/** What a profile is made from. A second play needs no other scenario. */
export const PROFILE_SCENARIOS = [
  "conversation",
  "histories",
  "a changed file",
  "changes",
  "work",
  "tools",
  "agents and commands",
  "probes",
  "the home folder",
];

/** An effect of the whole recording is `seenIn` this, which is covered once all those scenarios have finished. */
export const EVERY_SCENARIO = "every scenario";
export const TO_DOS = "to-dos";
/** A profile covers this if the plugin was also played with the keys that it looked for. */
export const MADE_UP_KEYS = "made-up keys";

export const CODE_MODE = "only through code mode";
export const [WORKING, FAILING] = ["working", "failing at every call"];
export const DELEGATED = "run by a subagent";
