/** The state of the case file that this worker is running. */
class CaseFile {
  /** True until vitest has the file's list of cases. */
  isCollecting = false;
  readonly failures: string[] = [];

  /** For what goes wrong where no case can fail for it. The run is then undecided. */
  fail(message: string): void {
    this.failures.push(message);
  }
}

export const caseFile = new CaseFile();
