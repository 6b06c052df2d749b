GRANT UPDATE, DELETE ON postrider.dead_letters TO {0};
