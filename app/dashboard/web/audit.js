import { get } from "./api.js";
import { card, count, empty, h, sourceErrors, table, time } from "./dom.js";

export async function auditPage() {
  const result = await get("audit");
  return [
    h("h1", {}, "Changes"),
    sourceErrors(result),
    result.audit.length === 0
      ? empty("No changes yet", "Each replay, edit, pause and the like is recorded here, from this page and from the command line.")
      : card(null, table(result.audit, {
        When: (entry) => time(entry.at),
        Who: (entry) => entry.actor,
        Source: (entry) => entry.source,
        What: (entry) => entry.action,
        Count: (entry) => count(entry.count),
        Which: (entry) => h("code", {}, entry.subject),
      })),
  ];
}
