import { z } from "zod";
import type { Files } from "../../sandbox/tree.js";
import type { PluginState, StagedPlugin } from "../types.js";

export interface TuiPlugin extends StagedPlugin {
  /** The absolute path of its TUI part. */
  entry: string;
}

export interface TuiSetup {
  /** The project. */
  directory: string;
  session: string;
  /** The server to attach to. Without one the TUI runs alone. */
  url?: string;
  /** For the server of a TUI that runs alone. With 0 it takes any. */
  port: number;
  plugins: TuiPlugin[];
  /** A new folder in the sandbox, for the files of this one start. */
  folder: string;
}

/** What assay's own plugin in the TUI has seen: one line of JSON each, in `REPORTS_FILE`. */
export const report = z.discriminatedUnion("type", [
  /** Every plugin has had its turn to load. `url` and `authorization` are those of the TUI's server. */
  z.object({ type: z.literal("ready"), url: z.string(), authorization: z.string(), active: z.array(z.string()) }),
  z.object({ type: z.literal("error"), spec: z.string(), message: z.string() }),
  z.object({
    type: z.literal("toast"),
    title: z.string().optional().catch(undefined),
    message: z.string().catch(""),
    variant: z.string().catch("info"),
  }),
]);
export type Report = z.infer<typeof report>;

export const REPORTS_FILE = "reports.jsonl";

/** The start of a witness's source, which gives it `report`. */
export const reporter = (folder: string): string => `import { appendFileSync } from "node:fs";
const report = (line) => appendFileSync(${JSON.stringify(`${folder}/${REPORTS_FILE}`)}, JSON.stringify(line) + "\\n");
const reportToasts = (owner, key) => {
  const show = owner[key];
  owner[key] = function (toast) {
    report({ type: "toast", title: toast?.title, message: toast?.message, variant: toast?.variant });
    return show.call(this, toast);
  };
};
`;

/** All that differs between the TUIs of the two lines. */
export interface TuiDriver {
  /** Whether a TUI that runs alone can be given its port. */
  takesPort: boolean;
  /** `files` go into the setup's folder. */
  launch(setup: TuiSetup): { args: string[]; env: Record<string, string>; files: Files };
  /** How its plugins loaded, once that is known. `log` is what the host's log has gained since the start. */
  pluginStates(setup: TuiSetup, reports: Report[], log: string): PluginState[] | undefined;
}
