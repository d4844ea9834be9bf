// Reads the parts of the TUI from its screen. The two lines draw them alike.
import type { ScreenRows } from "../../ledger/screens.js";

/** The prompt box has a bar on its left, and ends with the agent and the model above this edge. */
const BOX_EDGE = /^ *╹▀/;
const MENU_ENTRY = /^ *┃ \S.*┃/;
const BUTTON = /Allow once|Allow always|Always allow|Reject/;

/** The most entries that the slash menu shows. */
export const MENU_HEIGHT = 10;

export const hasPromptBox = (screen: string): boolean => /┃.* · .*\n *╹▀/.test(screen);

/** The text in the prompt box, if the box is there. */
export function promptText(screen: string): string | undefined {
  const lines = screen.split("\n");
  const edge = lines.findLastIndex((line) => BOX_EDGE.test(line));
  if (edge < 0) return undefined;
  // Upwards from the edge come the model, an empty line, the text and another empty line.
  const above = lines
    .slice(0, edge - 2)
    .reverse()
    .map((line) => insideBox(line, lines[edge] ?? ""));
  return above.slice(0, above.indexOf("")).reverse().join("\n");
}

/** The lines of the menu above the prompt box. */
export const menuLines = (screen: string): string[] => screen.split("\n").filter((line) => MENU_ENTRY.test(line));

export const menuNames = (screen: string): string[] =>
  menuLines(screen).flatMap((line) => /┃ \/(\S+)/.exec(line)?.[1] ?? []);

/** The text of a permission dialog, from its heading to its buttons. */
export function permissionText(screen: string): string | undefined {
  const [dialog] = /△ Permission required.*?(?=┃ +Allow once)/s.exec(screen) ?? [];
  return dialog
    ?.replace(/^ *┃ */gm, "")
    .replace(/\n+/g, "\n")
    .trim();
}

/** The buttons of a permission dialog, and which is selected. */
export function permissionButtons(rows: ScreenRows): { labels: string[]; selected: number } {
  const row = rows.findLast((spans) => spans.some(({ text }) => text.includes("Allow once"))) ?? [];
  const buttons = row.filter(({ text }) => BUTTON.test(text));
  const labels = buttons.flatMap(({ text }) => text.match(new RegExp(BUTTON, "g")) ?? []);
  // The others have nearly the colour of the dialog around them.
  const around = row[row.indexOf(buttons[0] ?? { text: "" }) - 2]?.bg;
  const [selected] = buttons.toSorted((one, other) => distance(other.bg, around) - distance(one.bg, around));
  return { labels, selected: labels.findIndex((label) => selected?.text.includes(label)) };
}

/** Whether a dialog asks to confirm "always", or for a reason to reject. */
export const asksToConfirm = (screen: string): boolean => /△ (Always allow|Reject permission)/.test(screen);

export const withoutSpinners = (screen: string): string => screen.replace(/[\u2800-\u28ff⬝■]/g, "");

// A sidebar may stand to the right of the box.
const insideBox = (line: string, edge: string): string =>
  line.slice(edge.indexOf("╹") + 1, edge.lastIndexOf("▀") + 1).trim();

function distance(one = "#000000", other = "#000000"): number {
  const part = (color: string, at: number): number => Number.parseInt(color.slice(at, at + 2), 16);
  return [1, 3, 5].reduce((sum, at) => sum + Math.abs(part(one, at) - part(other, at)), 0);
}
