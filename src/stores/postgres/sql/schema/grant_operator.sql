GRANT UPDATE, DELETE ON postrider.inbox_dead TO {0};
