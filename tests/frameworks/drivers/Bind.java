import java.math.BigDecimal;
import java.sql.DriverManager;
import java.time.OffsetDateTime;
import java.util.UUID;

/** Enqueues with each key. */
public class Bind {
  public static void main(String[] arguments) throws Exception {
    Object[] keys = {"7", 7, 1L << 40, new BigDecimal(7), UUID.fromString(arguments[1]), null};
    try (var db = DriverManager.getConnection(arguments[0])) {
      var call = db.prepareStatement("SELECT postrider.enqueue(?, ?, key => ?, id => ?, headers => "
          + "?::json, occurred_at => ?)");
      for (var key : keys) {
        call.setString(1, "Placed");
        call.setString(2, "[1]");
        call.setObject(3, key);
        call.setObject(4, UUID.randomUUID());
        call.setString(5, "{\"a\": \"b\"}");
        call.setObject(6, OffsetDateTime.parse("2026-01-01T00:00Z"));
        call.execute();
      }
    }
  }
}
