GRANT SELECT ON postrider.inbox, postrider.inbox_dead TO {0};
