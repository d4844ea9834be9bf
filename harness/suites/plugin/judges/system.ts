import type { ModelRequest } from "../../../../providers/types.js";
import type { Finding } from "../table.js";
import { quote } from "./words.js";

type Request = Pick<ModelRequest, "index" | "dialect" | "system" | "messages">;

/** Only the chat dialect has system messages; Anthropic's system text may come in any number of blocks. */
export function judgeSystem(requests: Request[], baseline: Request[]): Finding[] {
  const usual = Math.max(1, ...baseline.map((request) => systemMessages(request).length));
  const found = requests.find((request) => systemMessages(request).length > usual);
  if (!found) return [];
  const all = systemMessages(found);
  return [
    {
      observed: `request ${found.index} has ${all.length} system messages, the last being ${quote(all.at(-1) ?? "")}`,
      requests: [found.index],
      mend: "Append to the system text that is there (`output.system[0] += text` on 1.x) instead of adding an entry.",
    },
  ];
}

function systemMessages({ dialect, system, messages }: Request): string[] {
  if (dialect !== "chat") return [];
  return [...system, ...messages.filter(({ role }) => role === "system").map(({ text }) => text)];
}
