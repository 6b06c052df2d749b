GRANT SELECT, INSERT ON postrider.inbox TO {0};
GRANT SELECT, INSERT, UPDATE ON postrider.dead_letters TO {0};
