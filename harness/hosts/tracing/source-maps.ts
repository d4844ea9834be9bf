import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";

/**
 * The source map of a package's file, with its sources named from the package's folder. `folders` are copies of the
 * package: the installed one, and the author's own, which has the maps that were not published.
 */
export function findSourceMap(file: string, folders: string[]): EncodedSourceMap | undefined {
  for (const folder of folders) {
    try {
      const text = readFileSync(join(folder, file), "utf8");
      const url = [...text.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1] ?? `${file.split("/").at(-1)}.map`;
      const inline = /^data:.*?;base64,(.*)/.exec(url)?.[1];
      const path = inline ? file : join(dirname(file), decodeURI(url));
      const map: EncodedSourceMap = JSON.parse(
        String(inline ? Buffer.from(inline, "base64") : readFileSync(join(folder, path))),
      );
      const sources = map.sources.map((source) => join(dirname(path), map.sourceRoot ?? "", source ?? ""));
      return { ...map, sources, sourceRoot: undefined };
    } catch {
      // This copy has no map that can be read.
    }
  }
  return undefined;
}
