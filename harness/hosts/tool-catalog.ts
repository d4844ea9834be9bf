export { withoutCatalog as withoutToolCatalog, withoutCodeMode } from "./v2/code-mode.js";

/** The text without the notice that 2.x adds when skills appear during a session. */
export const withoutSkillNotice = (text: string): string =>
  text.replace(/<system-update>\s*New skills are available.*?<\/system-update>/gs, "");
