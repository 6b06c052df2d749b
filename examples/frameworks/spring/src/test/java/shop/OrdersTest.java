package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionTemplate;
import shop.TestOutbox.Message;

@SpringBootTest(properties = "spring.flyway.clean-disabled=false")
class OrdersTest {
  @Autowired Orders orders;
  @Autowired JdbcTemplate jdbc;
  TestOutbox outbox;

  @BeforeEach
  void reset(@Value("${spring.datasource.url}") String url) {
    outbox = new TestOutbox(jdbc, url);
    outbox.reset(); // It comes first, since it throws unless this is a test database.
    jdbc.execute("DELETE FROM orders");
  }

  @Test
  void anOrderIsAnnounced() {
    orders.place(7, 125);
    assertThat(outbox.messages())
        .containsExactly(new Message("OrderPlaced", "7", "{\"total\":125}"));
  }

  @Test
  void aRollbackTakesTheMessageAlong(@Autowired TransactionTemplate transaction) {
    transaction.executeWithoutResult(status -> {
      orders.place(7, 125);
      assertThat(outbox.messages()).hasSize(1);
      status.setRollbackOnly();
    });
    assertThat(outbox.messages()).isEmpty();
  }

  @Test
  void aMessageNeedsATransaction(@Autowired Outbox real) {
    assertThatThrownBy(() -> real.enqueue("OrderPlaced", Map.of(), 7))
        .isInstanceOf(IllegalTransactionStateException.class);
  }

  @Test
  void flywayCanCleanAndMigrateAgain(@Autowired Flyway flyway) {
    orders.place(7, 125);
    flyway.clean();
    flyway.migrate();
    flyway.validate();
    outbox.reset();
    anOrderIsAnnounced();
  }
}
