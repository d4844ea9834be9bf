import type { Connection } from "../connection.js";
import type { Decision, HostEvent, Input } from "../types.js";
import { encodeKey } from "./keys.js";
import {
  asksToConfirm,
  MENU_HEIGHT,
  menuLines,
  menuNames,
  permissionButtons,
  permissionText,
  promptText,
  withoutSpinners,
} from "./layout.js";
import type { Terminal } from "./terminal.js";

const BUTTONS: Record<Decision, RegExp> = { once: /once/, always: /always/i, reject: /Reject/ };

/** What a user does in the TUI. Each action waits until the screen shows that the last key has arrived. */
export class Controls {
  constructor(private readonly terminal: Terminal) {}

  /** Types into the prompt box, and gives the slash menu's names. The TUI gets `commands` some time after its start. */
  async suggest(typed: string, commands: string[]): Promise<string[]> {
    await this.#clearPrompt();
    this.terminal.write(typed);
    const expected = commands.filter((name) => `/${name}`.startsWith(typed));
    return this.terminal.until(`show the menu for ${typed}`, (screen) => {
      if (promptText(screen) !== typed || menuLines(screen).length === 0) return undefined;
      const names = menuNames(screen);
      const isFull = names.length === MENU_HEIGHT && names.every((name) => `/${name}`.startsWith(typed));
      return (isFull || expected.length === 0 || expected.some((name) => names.includes(name))) && names;
    });
  }

  /** Puts an input into the prompt box, ready to be sent. */
  async fill(input: Input): Promise<void> {
    const { terminal } = this;
    await this.#clearPrompt();
    const text = "text" in input ? input.text : input.args;
    const start = "text" in input ? "" : `/${input.command}`;
    if (start) {
      // A command that the TUI does not know would be sent as plain text.
      terminal.write(start);
      await terminal.until(`list ${start} in its menu`, (screen) => menuNames(screen).includes(start.slice(1)));
      terminal.write(" ");
    }
    if (text) terminal.paste(text);
    await terminal.until("show what was typed", (screen) => {
      const shown = promptText(screen);
      return !!shown && (shown !== start || !text.trim()) && menuLines(screen).length === 0;
    });
  }

  /** Waits for a permission dialog, and gives its text. */
  permission(): Promise<string> {
    return this.terminal.until("show a permission dialog", permissionText);
  }

  /** Answers the dialog on the screen. `onReplied` gets the request's id as soon as the host has the answer. */
  async answer(decision: Decision, { events }: Connection, onReplied: (request: string) => void): Promise<void> {
    const { terminal } = this;
    await this.#select(decision);
    const [dialog, before] = [permissionText(terminal.text), withoutSpinners(terminal.text)];
    const seen = { replied: false, asked: false };
    const listen = ({ type, data }: HostEvent): void => {
      if (type === "permission.asked") seen.asked = true;
      if (type === "permission.replied" && !seen.replied) onReplied(String(data.requestID));
      if (type === "permission.replied") seen.replied = true;
      terminal.notify();
    };
    events.on("event", listen);
    try {
      this.press("enter");
      await terminal.until("take the answer", (screen) => seen.replied || asksToConfirm(screen));
      if (!seen.replied) this.press("enter");
      // The next dialog may have the same text, and come with no frame between the two.
      const hasClosed = (screen: string): boolean =>
        permissionText(screen) !== dialog || (seen.asked && withoutSpinners(screen) !== before);
      await terminal.until("close the dialog", (screen) => seen.replied && !asksToConfirm(screen) && hasClosed(screen));
    } finally {
      events.off("event", listen);
    }
  }

  async stop(): Promise<void> {
    await this.terminal.until("offer to interrupt the turn", (screen) => screen.includes("esc interrupt"));
    this.press("escape");
    await this.terminal.until("ask to confirm the interrupt", (screen) => screen.includes("esc again to interrupt"));
    this.press("escape");
  }

  /** Gives the exit code. A ctrl+c may only close a dialog or clear the prompt box, so one follows each change. */
  quit(): Promise<number> {
    const { terminal } = this;
    let pressedAt: string | undefined;
    return terminal.until("quit", (screen) => {
      if (terminal.exit === undefined && withoutSpinners(screen) !== pressedAt) this.press("ctrl+c");
      pressedAt = withoutSpinners(screen);
      return terminal.exit;
    });
  }

  press(key: string): void {
    this.terminal.write(encodeKey(key));
  }

  async #select(decision: Decision): Promise<void> {
    const { terminal } = this;
    const { labels, selected } = permissionButtons(terminal.rows);
    const wanted = labels.findIndex((label) => BUTTONS[decision].test(label));
    if (wanted < 0) throw new Error(`The dialog has no button for "${decision}". Its screen:\n${terminal.shown}`);
    terminal.write(encodeKey(wanted > selected ? "right" : "left").repeat(Math.abs(wanted - selected)));
    await terminal.until(`select "${labels[wanted]}"`, () => permissionButtons(terminal.rows).selected === wanted);
  }

  async #clearPrompt(): Promise<void> {
    const { terminal } = this;
    const text = await terminal.until("show its prompt", promptText);
    if (!text) return;
    // ctrl+c would quit a TUI that has just emptied the box by itself.
    terminal.write((encodeKey("ctrl+u") + encodeKey("backspace")).repeat(text.split("\n").length));
    await terminal.until("empty its prompt", (screen) => promptText(screen) === "" && menuLines(screen).length === 0);
  }
}
