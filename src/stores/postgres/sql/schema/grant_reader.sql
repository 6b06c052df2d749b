GRANT SELECT ON postrider.messages, postrider.destinations, postrider.checkpoints,
                postrider.positions, postrider.parked, postrider.unread, postrider.deliveries
  TO {0};
