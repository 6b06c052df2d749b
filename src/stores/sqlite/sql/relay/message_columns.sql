-- The start of logged_message and parked_message.
SELECT id, type, schema_version, key, content_type, traceparent, tracestate, headers, payload,
       payload_bytes, occurred_at, max(enqueued_at, coalesce(not_before, ''))
