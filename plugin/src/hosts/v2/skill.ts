import { hasWorkspace } from "../../bd/workspace.js";
import { content } from "../../content.js";
import { loadSkill, noteSkillCollision, skillName, skillPath } from "../../skill.js";
import type { Activation } from "./activation.js";
import { offers } from "./api.js";

export interface SkillRegistration {
  register(): Promise<void>;
  /** Steps aside for another skill of the same id or name, and comes back once that is gone. */
  reconcile(): Promise<void>;
}

export function createSkill({ ctx, core, keep }: Activation): SkillRegistration {
  let yielded = false;

  async function register(): Promise<void> {
    const body = offers(ctx, "skill.transform") ? loadSkill(core) : undefined;
    if (body === undefined) return;
    const skill = { id: skillName, name: skillName, description: content.skill.description, path: skillPath };
    await keep(
      ctx.skill.transform((editor) => {
        if (!yielded && hasWorkspace(core.directory)) editor.add({ ...skill, content: body });
      }),
    );
    // An event could come too late for a session's first request.
    if (offers(ctx, "session.hook")) await keep(ctx.session.hook("prompt", reconcile));
  }

  // The host adds the user's skills after the plugin's, so a rival shows only in the finished list.
  async function reconcile(): Promise<void> {
    if (core.features.skill !== "registered" || !hasWorkspace(core.directory)) return;
    const skills = await core.host.skills().catch(() => undefined);
    if (!skills || core.unloaded.aborted) return;
    const rival = skills.find(({ id, name, path }) => path !== skillPath && (id === skillName || name === skillName));
    if (rival) noteSkillCollision(core, rival.path);
    // The host itself replaces a skill of the same id.
    const mustYield = rival !== undefined && rival.id !== skillName;
    if (mustYield === yielded) return;
    yielded = mustYield;
    await ctx.skill.reload().catch(() => {});
  }

  return { register, reconcile };
}
