key anycompatible DEFAULT NULL::text, id uuid DEFAULT NULL, schema_version bigint DEFAULT NULL,
    content_type text DEFAULT NULL, headers jsonb DEFAULT NULL,
    ${parts/enqueue_last} LANGUAGE sql AS $$
