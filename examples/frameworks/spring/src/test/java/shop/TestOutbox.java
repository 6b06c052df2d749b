package shop;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** Empties and reads Postrider's outbox in tests. Copy this file into your project. */
class TestOutbox {
  record Message(String type, String key, String payload) {}

  private final JdbcTemplate jdbc;
  private final String database;

  TestOutbox(JdbcTemplate jdbc, String url) {
    this.jdbc = jdbc;
    database = url.split(":")[1];
  }

  void reset() {
    if (database.equals("postgresql")) {
      jdbc.execute("SELECT postrider.reset_for_tests()");
    } else if (database.equals("sqlite")) {
      jdbc.execute("INSERT INTO postrider_reset_for_tests SELECT * FROM pragma_database_list");
    } else {
      jdbc.execute("CALL postrider_reset_for_tests()");
    }
  }

  List<Message> messages() {
    var table = database.equals("postgresql") ? "postrider.messages" : "postrider_messages";
    var order = database.equals("postgresql") || database.equals("sqlite") ? "seq" : "inserted";
    return jdbc.query("SELECT m.type, m.key, m.payload FROM " + table + " AS m ORDER BY " + order,
        (row, number) -> new Message(row.getString(1), row.getString(2), row.getString(3)));
  }
}
