id uuid DEFAULT NULL, schema_version numeric DEFAULT NULL,
    content_type text DEFAULT NULL, headers json DEFAULT NULL,
    ${parts/enqueue_last} LANGUAGE sql AS $$
