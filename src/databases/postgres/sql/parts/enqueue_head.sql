
    key text DEFAULT NULL, id uuid DEFAULT NULL, schema_version integer DEFAULT NULL,
    content_type text DEFAULT NULL, headers jsonb DEFAULT NULL,
    ${parts/enqueue_last} LANGUAGE plpgsql AS $$
BEGIN
  id := coalesce(id, postrider.new_id());
