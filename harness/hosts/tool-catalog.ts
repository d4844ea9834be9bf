import { withoutCodeMode } from "./v2/code-mode.js";

export { withoutCatalog as withoutToolCatalog } from "./v2/code-mode.js";

const SKILL_NOTICE = /<system-update>\s*New skills are available.*?<\/system-update>/gs;

/** The text without what 2.x adds by itself, at a time of its own, as tools and skills appear. */
export const withoutNotices = (text: string): string => withoutCodeMode(text).replace(SKILL_NOTICE, "");
