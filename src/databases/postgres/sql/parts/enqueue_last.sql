traceparent text DEFAULT NULL, tracestate text DEFAULT NULL,
    occurred_at timestamptz DEFAULT NULL, not_before timestamptz DEFAULT NULL)
RETURNS uuid
