// Enqueues with each key.
const crypto = require("node:crypto");
const { Client } = require("pg");

async function main(url, uuid) {
  const db = new Client(url);
  await db.connect();
  for (const key of ["7", 7, 2n ** 40n, 7.0, uuid, null]) {
    await db.query(
      "SELECT postrider.enqueue($1, $2, key => $3, id => $4, headers => $5, occurred_at => $6)",
      ["Placed", "[1]", key, crypto.randomUUID(), { a: "b" }, new Date("2026-01-01T00:00Z")],
    );
  }
  await db.end();
}

main(...process.argv.slice(2));
