package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "orders")
public class Order {
  @Id private long id;
  private int total;

  protected Order() {}

  public Order(long id, int total) {
    this.id = id;
    this.total = total;
  }
}
