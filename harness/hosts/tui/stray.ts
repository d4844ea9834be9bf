// biome-ignore-all lint/suspicious/noControlCharactersInRegex: a terminal's stream is made of them

/** The TUI draws only inside synchronized updates. The last may not have ended yet. */
const FRAME = /\x1b\[\?2026h.*?(?:\x1b\[\?2026l|$)/gs;

/** OSC, DCS and APC strings, then CSI and the short sequences, any of them cut off at the end. */
const SEQUENCE = /\x1b[\]P_^].*?(?:\x07|\x1b\\|$)|\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b[ -/]*[0-~]?/gs;

/**
 * The lines that something other than the TUI wrote to its terminal. A redraw wipes them from the screen, so they are
 * looked for in the stream. A bell, a title or a notification prints nothing, and is not among them.
 */
export function findStrayOutput(stream: string): string[] {
  // The TUI never sends a line feed, so one in a frame ends a line that was written in the middle of it.
  const linesIn = (frame: string): string[] => frame.split(/(?=\x1b)/).filter((piece) => piece.includes("\n"));
  const outside = stream.replace(FRAME, (frame) => `\n${linesIn(frame).join("")}`);
  const lines = outside.replace(SEQUENCE, "").split(/[\r\n]/);
  return lines.map((line) => line.replace(/[\x00-\x1f]/g, "").trim()).filter(Boolean);
}
