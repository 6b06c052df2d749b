package shop;

import jakarta.persistence.EntityManager;
import java.util.Map;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Orders {
  private final EntityManager entities;
  private final Outbox outbox;

  public Orders(EntityManager entities, Outbox outbox) {
    this.entities = entities;
    this.outbox = outbox;
  }

  @Transactional
  public void place(long id, int total) {
    entities.persist(new Order(id, total));
    outbox.enqueue("OrderPlaced", Map.of("total", total), id);
  }
}
