GRANT SELECT ON postrider.inbox, postrider.dead_letters TO {0};
