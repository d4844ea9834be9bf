import type { CellContext } from "../../../api/context.js";
import { HarnessError } from "../../../hosts/errors.js";
import type { Params } from "../params.js";
import { addedParts } from "./parts.js";
import { settingFor, USER } from "./setting.js";
import { Side } from "./side.js";
import { inTime } from "./walk.js";

/** How long after the baseline the plugin's host may be ready. A slow or busy machine is not the plugin's fault. */
export const startLimitMs = (baseline: Side): number => Math.max(8000, 2 * baseline.startMs);

/** The same scenarios on two hosts, of which one has the plugin. Only a difference is held against it. */
export interface Survey {
  subject: Side;
  baseline: Side;
}

export const newSurvey = (context: CellContext): Survey => ({
  subject: new Side(context, "with the plugin"),
  baseline: new Side(context, "without the plugin"),
});

export async function takeSurvey({ subject, baseline }: Survey, root: string, params: Params): Promise<void> {
  try {
    const starting = subject.start(settingFor(root, params, true));
    starting.catch(() => {});
    await baseline.start(settingFor(root, params, false)).catch((error) => baseline.halt(error));
    requireSound(baseline);
    await inTime("start", starting, startLimitMs(baseline)).catch((error) => subject.halt(error));
    if (subject.halted || subject.plugin?.status !== "active") return;
    await Promise.all([
      subject.play(addedParts(subject.parts, baseline.parts)),
      baseline.play({ agents: [], commands: [{ name: USER.command }] }),
    ]);
    requireSound(baseline);
  } finally {
    await Promise.all([subject.close(), baseline.close()]);
  }
}

/** The baseline is the control of every check. Where it misbehaves, nothing can be said about the plugin. */
function requireSound({ halted, ignoredConfig, strays, endTrouble, seen }: Side): void {
  const odd = seen.attempts?.find(
    ({ rule, outcome }) => outcome !== { allow: "ran", deny: "refused", ask: "asked" }[rule],
  );
  const trouble = [
    halted?.reason,
    ignoredConfig.length > 0 && `the host did not take up its config: ${ignoredConfig.join("; ")}`,
    strays.length > 0 && "requests went on after a turn",
    odd && `under the rule "${odd.rule}" for ${odd.tool}, the action was ${odd.outcome}`,
    seen.interrupted === false && "a shell command did not start",
    seen.tried?.find((each) => each.trouble)?.trouble?.replace(/^/, "a command of the user's own "),
    endTrouble,
  ].find(Boolean);
  if (!trouble) return;
  throw new HarnessError(`Even without the plugin, ${trouble} (Look at what --project, --env and --bin supply.)`);
}
