import { get, post } from "./api.js";
import { ask, orToast, toast } from "./dialog.js";
import { action, count, empty, field, h, link, messageLink, owner, sourceErrors, table, time } from "./dom.js";
import { orProblem, searchForm, textFilter } from "./search.js";

const pageSize = 50;
const editableBytes = 256 * 1024;

const letterOf = ({ source, destination, consumer, id }) => ({ source, destination, consumer, id });
const groupOf = ({ source, destination, consumer, type, error }) => ({ source, destination, consumer, type, error: error || null });

/** The instant after one of the API's times, which have microseconds where a Date has none. */
function justAfter(text) {
  const microseconds = Number(text.slice(23, 26)) + 1;
  const date = new Date(Date.parse(`${text.slice(0, 23)}Z`) + Math.floor(microseconds / 1000));
  return date.toISOString().replace("Z", `${String(microseconds % 1000).padStart(3, "0")}Z`);
}

/** Shows what the filter matches, and then changes no letter that has died since. */
async function preview(verb, filter) {
  const { groups, total, errors } = await get("dead/groups", { ...filter, limit: 100_000 });
  if (errors) throw new Error(`Source ${errors[0].source} cannot be read. Choose a source.`);
  if (total === 0) return toast("No dead letter matches any more.");
  const until = justAfter(groups.map((group) => group.last_at).sort().at(-1));
  const replay = verb === "Replay";
  ask({
    title: `${verb} ${count(total, "dead letter")}?`,
    body: [
      h("p", {}, replay
        ? "Each gets its attempts back, and keeps its id."
        : "They will never be delivered, and the messages behind them go on. This cannot be undone."),
      table(groups.slice(0, 8), { Count: (group) => count(group.count), For: owner, Type: (group) => group.type, Error: (group) => group.error }),
      groups.length > 8 && h("p.muted", {}, `And ${count(groups.length - 8, "more group")}.`),
    ],
    verb,
    danger: !replay,
    change: async (actor) => {
      const result = await post(`dead/${verb.toLowerCase()}`, { ...filter, until, actor });
      return `${verb}ed ${count(result.count, "dead letter")}.`;
    },
  });
}

function parseHeaders(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw new Error('The headers must be a JSON object, such as {"tenant": "acme"}.');
  }
}

async function edit(which) {
  const [letter] = (await get("dead/show", which)).dead;
  // A text area would turn each CR into an LF.
  const editable = letter.payload != null && letter.payload_bytes <= editableBytes && !letter.payload.includes("\r");
  const type = h("input", { name: "type", value: letter.type, required: true });
  const headers = h("textarea", { name: "headers", rows: 2, spellcheck: "false" }, JSON.stringify(letter.headers));
  const payload = h("textarea", { name: "payload", rows: 9, spellcheck: "false" }, editable && letter.payload);
  ask({
    title: `Edit ${letter.id}`,
    body: [
      h("p.bad", {}, letter.error),
      field("Type", type), field("Headers", headers),
      editable
        ? field("Payload", payload)
        : h("p.muted", {}, "A text box cannot hold this payload unchanged. Use postrider dead edit --payload-file."),
    ],
    verb: "Save",
    change: async (actor) => {
      const changes = { set_type: type.value, headers: parseHeaders(headers.value), payload: editable ? payload.value : null };
      await post("dead/edit", { ...which, ...changes, actor });
      return "Saved. Replay it when you are ready.";
    },
  });
}

function bulkActions(filter, suffix = "") {
  const key = JSON.stringify(filter);
  return [
    action(`Replay${suffix}`, `replay ${key}`, orToast(() => preview("Replay", filter))),
    action(`Discard${suffix}`, `discard ${key}`, orToast(() => preview("Discard", filter)), "danger"),
  ];
}

export function deadActions(row) {
  const which = letterOf(row);
  return h("div.row", {}, action("Edit", `edit ${JSON.stringify(which)}`, orToast(() => edit(which))), bulkActions(which));
}

async function results({ limit = pageSize, ...filter }) {
  const [grouped, listed] = await Promise.all([get("dead/groups", filter), get("dead", { ...filter, limit })]);
  if (listed.total === 0) {
    const advice = Object.keys(filter).length > 0 ? "None matches this search." : "No relay or consumer has given up on a message.";
    return [sourceErrors(listed), empty("No dead letters", advice)];
  }
  return [
    sourceErrors(listed),
    h("section.card.groups", {},
      h("div.row.spread", {}, h("h2", {}, "By error"), h("div.row", {}, bulkActions(filter, " all"))),
      table(grouped.groups, {
        Count: (group) => link(count(group.count), "dead", { ...filter, ...groupOf(group) }),
        For: owner,
        Type: (group) => group.type,
        Error: (group) => group.error,
        Latest: (group) => time(group.last_at),
        "": (group) => h("div.row", {}, bulkActions({ ...filter, ...groupOf(group) })),
      })),
    h("section.card.letters", {},
      h("h2", {}, count(listed.total, "dead letter")),
      table(listed.dead, {
        Id: messageLink, For: owner, Type: (letter) => letter.type, Key: (letter) => letter.key,
        Died: (letter) => time(letter.died_at), "": deadActions,
      }),
      listed.total > listed.dead.length && h("p", {}, link("Show more", "dead", { ...filter, limit: limit * 2 }))),
  ];
}

export async function deadPage(query) {
  return [
    h("h1", {}, "Dead letters"),
    searchForm("dead", query,
      textFilter("Error", "error", query), textFilter("Type", "type", query, "Order*"), textFilter("Key", "key", query),
      textFilter("Destination", "destination", query), textFilter("Consumer", "consumer", query),
      textFilter("Since", "since", query, "2h")),
    await orProblem(results(query)),
  ];
}
