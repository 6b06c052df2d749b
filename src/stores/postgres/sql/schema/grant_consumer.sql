GRANT SELECT, INSERT ON postrider.inbox TO {0};
GRANT SELECT, INSERT, UPDATE ON postrider.inbox_dead TO {0};
