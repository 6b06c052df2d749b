(type::text, payload, key::text, id, schema_version::integer, content_type, headers::jsonb,
    traceparent, tracestate, occurred_at, not_before)
$$;
