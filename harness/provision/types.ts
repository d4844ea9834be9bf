/** A verified executable, ready to launch. */
export interface Binary {
  name: "opencode" | "bd" | "node";
  version: string;
  path: string;
  /** Of the executable, verified by this run unless it asked for `rememberDigest`. */
  sha256: string;
  origin: "registry" | "archive" | "module" | "local";
  pinned: boolean;
  /** Of what it came from: an archive's SRI, or a Go module's hash. */
  integrity: string | null;
}

/** A binary that is not available. The cases that need it are blocked, with this reason. */
export interface Unavailable {
  name: "opencode" | "bd" | "node";
  version: string;
  /** The cause and the remedies. It names no address and no path of the machine. */
  unavailable: string;
}

/** A plugin, packed as for publishing and installed away from its checkout. */
export interface Subject {
  name: string;
  /** For a plugin of one file: that file's name. */
  file?: string;
  version: string;
  /** The path of the packed `.tgz`, and its digest. */
  archive: string;
  sha256: string;
  /** The path of a `node_modules` that holds the package, and links to its dependencies. Nothing may write to it. */
  modules: string;
  /** The folder that those links lead into. Subjects that declare the same dependencies share it. */
  dependencyFolder?: string | null;
  /** The path of the npm lock of those dependencies, without addresses. Null when it has none. */
  dependencies: string | null;
  manifest: Record<string, unknown>;
  /** The author's own folder, for a subject that was packed from one or from a file in it. */
  sourceFolder?: string;
  /** The scripts and source maps that its build wrote, packed or not. */
  buildFolder?: string;
  /** The author's name for a single file, which is packed as `index`. */
  sourceFile?: string;
}

/** The folders that a process must be able to read in order to import the subject. */
export const subjectFolders = (subject: Subject | null | undefined): string[] =>
  [subject?.modules, subject?.dependencyFolder, subject?.buildFolder].filter((path) => typeof path === "string");

/** Reports a long step. A terminal shows it live, and a log gets one plain line. */
export interface Progress {
  step(title: string): { update(detail: string): void; done(): void };
  note(message: string): void;
}

/** A file in the home of a build, with the package's name. Task runners drop variables, and keep the home. */
export const PACKING_MARK = ".assay-packing";
