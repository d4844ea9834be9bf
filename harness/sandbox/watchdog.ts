// A program, for runs without namespaces. Its input closes when the harness ends, however that happens.
import { endAll, findOwned } from "./processes.js";

const owner = process.argv[2];
if (owner) process.stdin.resume().on("close", () => endAll(() => findOwned(owner)));
