-- The size is the one that the budget was counted in, whatever the server's encoding.
SELECT seq, kind, id::text, type, schema_version, key, content_type, headers::text, traceparent,
       tracestate, occurred_at, payload, payload_bytes,
       coalesce(octet_length(payload), octet_length(payload_bytes)),
       statement_timestamp(), waiting_since
FROM postrider.read_log($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
