package shop;

import jakarta.persistence.EntityManager;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.ObjectMapper;

/** Adds messages to Postrider's outbox. Copy this file into your project. */
@Component
public class Outbox {
  private final EntityManager entities;
  private final ObjectMapper json;
  private final String statement;

  public Outbox(
      EntityManager entities, ObjectMapper json, @Value("${spring.datasource.url}") String url) {
    this.entities = entities;
    this.json = json;
    statement = "INSERT INTO "
        + (url.contains(":postgresql:") ? "postrider.messages (type, payload, key)"
                                        : "postrider_messages (type, payload, `key`)")
        + " VALUES (?1, ?2, ?3)";
  }

  /** Throws outside a transaction, where the message would commit apart from your rows. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void enqueue(String type, Object payload, Object key) {
    // Writing the entity first takes its lock, which keeps the messages of one key in order.
    entities.flush();
    entities.createNativeQuery(statement)
        .setParameter(1, type)
        .setParameter(2, json.writeValueAsString(payload))
        .setParameter(3, key == null ? null : key.toString())
        .executeUpdate();
  }
}
