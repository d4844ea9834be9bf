import { hasWorkspace } from "../../bd/workspace.js";
import type { Activation } from "./activation.js";
import { offers } from "./api.js";

/** The operations, the skill and the agents are added only where there is Beads. Each prompt looks for a `bd init`. */
export async function followWorkspace({ ctx, core, keep }: Activation): Promise<void> {
  if (!offers(ctx, "session.hook")) return;
  let had = hasWorkspace(core.directory);
  let reloading: Promise<unknown> | undefined;
  await keep(
    ctx.session.hook("prompt", async () => {
      if (had !== hasWorkspace(core.directory)) {
        had = !had;
        reloading = Promise.allSettled([ctx.tool, ctx.skill, ctx.agent].map(async (domain) => domain.reload()));
      }
      await reloading;
    }),
  );
}
