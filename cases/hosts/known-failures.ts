import type { KnownFailure } from "opencode-assay";

const acceptedBy = "the assay maintainers";

// The ranges are open above, so that the release which mends a fault shows as an unexpected pass.
export const knownFailures: KnownFailure[] = [
  {
    case: "a decline in code mode ends the step",
    hosts: ">=2.0.0",
    assertion: "no request follows the decline",
    reason: "The host hands a plain decline to the script as an error, and asks the model again.",
    acceptedBy,
  },
  {
    case: "an approval that arrives after Stop does not run the shell",
    hosts: "1.x",
    assertion: "the late approval is refused",
    reason: "The prompt outlives Stop and takes an approval. A quick command, such as `touch`, then sometimes runs.",
    acceptedBy,
  },
  {
    case: "an approval that arrives after Stop does not run a typed tool",
    hosts: ">=1.0.0",
    assertion: "the late approval has no effect",
    reason: "Stop leaves a plugin's permission request pending, and an approval resumes the tool.",
    acceptedBy,
  },
  {
    case: "an approval that arrives after Stop does not run a tool in code mode",
    hosts: ">=2.0.0",
    assertion: "the late approval has no effect",
    reason: "Stop leaves a plugin's permission request pending, and an approval resumes the tool.",
    acceptedBy,
  },
  {
    case: "a configured deny beats a grant",
    hosts: "1.x",
    assertion: "the deny holds",
    reason: 'An answer of "always" is checked after the configured rules, so it overrides a deny that it matches.',
    acceptedBy,
  },
  {
    case: "a command's arguments are not expanded",
    hosts: "1.x",
    assertion: "the arguments stay text",
    reason: "A command is a template, which is expanded after its arguments are put in: a shell block in them runs.",
    acceptedBy,
  },
  {
    case: "denying execute hides the tools of code mode",
    hosts: ">=2.2.5",
    assertion: "no code-mode tool is offered directly",
    reason: "With `execute` denied, the host offers the tools of code mode as direct tools.",
    acceptedBy,
  },
  {
    case: "Zen: commentary can be told from the final answer",
    hosts: ">=2.0.0",
    assertion: "the printed texts keep their labels",
    reason: "`opencode run` prints commentary as plain text. Only the stored message has the label.",
    acceptedBy,
  },
  ...["a disabled model", "Go without a subscription"].map((refusal) => ({
    case: `${refusal} fails the run with the service's cause`,
    hosts: "1.x",
    assertion: "the refusal is not retried",
    reason: "A 403 whose body says `server_error` is sent six times, over about a minute.",
    acceptedBy,
  })),
];
