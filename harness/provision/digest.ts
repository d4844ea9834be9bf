import { createHash, hash } from "node:crypto";
import { createReadStream } from "node:fs";

export const hashText = (text: string): string => hash("sha256", text);

export async function hashFile(path: string): Promise<string> {
  const running = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) running.update(chunk);
  return running.digest("hex");
}
