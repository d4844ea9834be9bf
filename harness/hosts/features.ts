/** A release line of OpenCode. */
export type Line = 1 | 2;
export const lines: readonly Line[] = [1, 2];

export const lineOf = (version: string): Line => (Number.parseInt(version, 10) >= 2 ? 2 : 1);

/** What only one line has. A case that needs it is `not-applicable` on the other. */
const FEATURES = {
  "code-mode": { line: 2, what: "code mode" },
  "saved-grants": { line: 2, what: "saved grants that can be listed and revoked" },
  "native-compaction": { line: 2, what: "provider-native compaction" },
  "config-reload": { line: 2, what: "config reload in a running project" },
  delivery: { line: 2, what: "choice between queue and steer delivery" },
  web: { line: 2, what: "web UI that assay drives" },
  "cli-command": { line: 1, what: "`opencode run --command`" },
  pure: { line: 1, what: "`--pure`" },
} as const;

export type Feature = keyof typeof FEATURES;
export const features = Object.keys(FEATURES) as Feature[];

/** The rule by which a host lacks a feature, if it does. */
export function whyLacking(version: string, feature: Feature): string | undefined {
  const { line, what } = FEATURES[feature];
  return lineOf(version) === line ? undefined : `OpenCode ${lineOf(version)}.x has no ${what}.`;
}
