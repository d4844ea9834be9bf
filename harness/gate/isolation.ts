import type { RecordOf } from "../ledger/records.js";

/** For each isolation below `namespace`: how the hosts ran, and what that leaves unknown. */
export const WEAK_ISOLATION: Partial<
  Record<RecordOf<"run">["isolation"], { title: string; ran: string; risk: string }>
> = {
  process: {
    title: "Process isolation",
    ran: "hosts ran as plain processes",
    risk: "Hosts could reach the machine's files and network unseen.",
  },
  "inner-layer": {
    title: "Inner-layer isolation",
    ran: "hosts ran without the outer layer of namespaces",
    risk: "Hosts could reach the machine's network unseen.",
  },
  "outer-layer": {
    title: "Outer-layer isolation",
    ran: "hosts ran without the inner layer of namespaces",
    risk: "Hosts could reach each other and the cases unseen.",
  },
  seatbelt: {
    title: "Seatbelt isolation",
    ran: "hosts ran in the sandbox of macOS",
    risk: "A client that ignores the proxy was refused without being recorded.",
  },
};
