/** Something wrong with a file of the project. An error stops the build; a warning does not. */
export interface Problem {
  severity: "error" | "warning";
  /** Relative to the project, with forward slashes. */
  file: string;
  line?: number;
  /** The cause and the remedy. */
  message: string;
}

/** Says things about one file. */
export interface Reporter {
  error(message: string, line?: number): void;
  warn(message: string, line?: number): void;
}

/** Collects every problem of a build, so that one run shows them all. */
export class Problems {
  readonly all: Problem[] = [];
  errors = 0;

  about(file: string): Reporter {
    return {
      error: (message, line) => {
        this.errors += 1;
        this.all.push({ severity: "error", file, line, message });
      },
      warn: (message, line) => {
        this.all.push({ severity: "warning", file, line, message });
      },
    };
  }
}

/** In the form that editors and CI logs turn into a link. */
export const formatProblem = ({ severity, file, line, message }: Problem): string =>
  `${printable(file)}${line === undefined ? "" : `:${line}`}: ${severity}: ${printable(message)}`;

/** Whether a formatted problem is an error. */
export const isError = (formatted: string): boolean => formatted.includes(": error: ");

/** Keeps a name on one line, and keeps it from steering the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, (char) => quote(char).slice(1, -1));

export const quote = (value: unknown): string => JSON.stringify(value);

export const silent: Reporter = { error() {}, warn() {} };
