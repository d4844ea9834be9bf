import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Evidence } from "../gate/evidence.js";
import { placeName } from "../gate/words.js";
import { type EventRecord, type Ledger, readCases } from "../ledger/read.js";
import type { Result } from "../ledger/records.js";
import type { ScreenRows } from "../ledger/screens.js";
import type { Text } from "../ledger/values.js";
import { portableCommand, replayCommand } from "./commands.js";
import { withDetails } from "./details.js";
import { tagsOf } from "./overview.js";
import type { Pack, PackedCase, PackedText } from "./pack.js";
import { rowsOf } from "./screens.js";
import { sourceLines } from "./source.js";
import { describeEvent, isHeading, isMarked, resultFacts, withoutBuiltInDeclarations } from "./steps.js";
import { clip, oneLine, seconds, visible } from "./text.js";

/** The page inflates one pack when a case is opened, so its size bounds that wait, and no pack delays the first screen. */
const PACK_CHARACTERS = 2_000_000;
const LONGEST_TEXT = 500_000;

/** Every case's timeline, as gzipped JSON in base64, and for each result's id the pack that has it. */
export function packTimelines(evidence: Evidence): { packs: string[]; packOf: Map<string, number> } {
  const { ledger } = evidence;
  const codeOf = sourceLines(evidence);
  const packs: string[] = [];
  const packOf = new Map<string, number>();
  let packer = new Packer(ledger, codeOf);
  for (const [result, events] of readCases(ledger)) {
    if (packer.size > PACK_CHARACTERS) {
      packs.push(packer.finish());
      packer = new Packer(ledger, codeOf);
    }
    packer.add(result, withoutBuiltInDeclarations(evidence.summary, events));
    packOf.set(result.id, packs.length);
  }
  return { packs: [...packs, packer.finish()], packOf };
}

class Packer {
  size = 0;
  readonly #pack: Pack = { pieces: [], cases: [] };
  readonly #known = new Map<string, number>();

  constructor(
    readonly ledger: Ledger,
    readonly codeOf: ReturnType<typeof sourceLines>,
  ) {}

  add(result: Result, events: EventRecord[]): void {
    const { ledger } = this;
    // A check shows steps that were played before it began, so they may end later than its own time.
    const durationMs = events.reduce((longest, { ms }) => Math.max(longest, ms), result.durationMs);
    const packed: PackedCase = {
      id: visible(result.id),
      title: oneLine(result.case),
      outcome: result.outcome,
      facts: [result.file, placeName(result), seconds(durationMs), ...tagsOf(result), ...result.proves].map(oneLine),
      rows: resultFacts(result, ledger.text).map(([name, value]) => [name, this.#text(value)]),
      replay: portableCommand(replayCommand, ledger.path, result),
      steps: withDetails(ledger, events).map(({ event, attempt, ms, details }) => ({
        kind: event.kind,
        attempt,
        time: seconds(ms),
        title: oneLine(describeEvent(event, ledger.text)).replace(/^(prompt:|assertion|warning:) /, ""),
        marked: isMarked(event),
        heading: isHeading(event),
        code: this.codeOf(event)?.join("\n"),
        details: details.map((detail) => ({ ...detail, value: this.#text(detail.value) })),
        image: event.kind === "screenshot" && !event.image.withheld ? [this.#image(event.image.blob)] : undefined,
        screen: event.kind === "screen" ? [this.#screen(rowsOf(event, ledger.text))] : undefined,
      })),
    };
    this.#pack.cases.push(packed);
    this.size += 200 * (packed.steps.length + 1);
  }

  finish(): string {
    return gzipSync(JSON.stringify(this.#pack)).toString("base64");
  }

  #text(value: Text): PackedText {
    if (typeof value === "string") return [this.#piece(`text ${value}`, () => visible(clip(value, LONGEST_TEXT)))];
    if (value.bytes > LONGEST_TEXT) {
      const note = `\n… The rest of these ${value.bytes} bytes is in the ledger: assay show --full prints it.`;
      return this.#text(clip(this.ledger.text(value), LONGEST_TEXT - note.length) + note);
    }
    return value.blobs.map((blob) => this.#piece(blob, () => visible(this.ledger.text({ ...value, blobs: [blob] }))));
  }

  #screen(rows: ScreenRows): number {
    const json = JSON.stringify(rows);
    return this.#piece(`screen ${json}`, () => json);
  }

  #image(blob: string): number {
    return this.#piece(
      `image ${blob}`,
      () => `data:image/png;base64,${readFileSync(this.ledger.blobPath(blob), "base64")}`,
    );
  }

  #piece(key: string, make: () => string): number {
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    const piece = make();
    this.size += piece.length;
    this.#known.set(key, this.#pack.pieces.length);
    return this.#pack.pieces.push(piece) - 1;
  }
}
