export interface Command {
  name: string;
  description: string;
  purpose: string;
  /** The skill's page on the subject, relative to the skill's folder. */
  page?: string;
}

interface Content {
  version: string;
  commands: Command[];
  agent: { description: string; body: string };
  skill: { description: string; pages: string[] };
  /** The skill's files by path. Only the single file carries them, as it has no package around it. */
  embedded?: { digest: string; files: Record<string, string> };
}

// build.mjs defines this.
declare const BUNDLED_CONTENT: Content;

export const content: Content = BUNDLED_CONTENT;
