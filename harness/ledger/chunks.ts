const SMALLEST = 1024;
const TYPICAL = 4096;
const MOST_CHUNKS = 1024;

/**
 * Cuts text at line ends, real or JSON-escaped, and between JSON objects. Whether a place is a cut depends on the
 * line before it and not on its offset, so texts that share a passage share its chunks.
 */
export function chunk(text: string): string[] {
  const smallest = Math.max(SMALLEST, text.length / MOST_CHUNKS);
  const chunks: string[] = [];
  let start = 0;
  let lineStart = 0;
  for (const place of text.matchAll(/\n|\\n|\},(?=\{)/g)) {
    const end = place.index + place[0].length;
    if (end - start >= smallest && fingerprint(text, lineStart, end) % TYPICAL < end - lineStart) {
      chunks.push(text.slice(start, end));
      start = end;
    }
    lineStart = end;
  }
  if (start < text.length) chunks.push(text.slice(start));
  return chunks;
}

// FNV-1a, whose high bits are the better mixed.
function fingerprint(text: string, start: number, end: number): number {
  let value = 0x811c9dc5;
  for (let at = start; at < end; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value >>> 12;
}
