import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Debezium's embedded engine with its outbox router. One JVM serves many runs, and so stays warm.
 * From the loopback port that it is given, a line "DATABASE DESTINATION" starts a run, and the next
 * line ends it. A third word, "all-headers", has it send RabbitMQ all the fields that Postrider
 * does, and "properties" all but the schema version and the exact time.
 */
public class Debezium {
  interface Sink extends AutoCloseable {
    void send(String id, String key, String payload) throws Exception;

    void awaitConfirms() throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    var control = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
    var commands = new BufferedReader(new InputStreamReader(control.getInputStream()));
    for (String line; (line = commands.readLine()) != null;) {
      var to = new URI(line.split(" ")[1]);
      try (Sink sink = to.getScheme().equals("kafka")
              ? kafka(to)
              : rabbitmq(to, line.substring(line.lastIndexOf(' ') + 1));
          var engine = engine(new URI(line.split(" ")[0]), sink)) {
        new Thread(engine).start();
        commands.readLine();
      }
      new PrintStream(control.getOutputStream(), true).println("stopped");
    }
  }

  static DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine(URI database, Sink sink) {
    String name = database.getPath().substring(1);
    var settings = new Properties();
    settings.put("name", name);
    settings.put("topic.prefix", name);
    settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    settings.put("database.hostname", database.getHost());
    settings.put("database.port", "" + database.getPort());
    settings.put("database.user", database.getUserInfo());
    settings.put("database.password", "");
    settings.put("database.dbname", name);
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", name);
    settings.put("publication.name", "outbox");
    settings.put("table.include.list", "public.outbox");
    settings.put("snapshot.mode", "no_data");
    settings.put("max.batch.size", "8192");
    settings.put("max.queue.size", "32768");
    settings.put("poll.interval.ms", "10");
    settings.put("extended.headers.enabled", "false");
    settings.put("transforms", "outbox");
    settings.put("transforms.outbox.type", "io.debezium.transforms.outbox.EventRouter");
    // The format Connect hands records over as they are, with no serializing.
    return DebeziumEngine.create(Connect.class)
        .using(settings)
        .notifying((batch, committer) -> {
          if (batch.isEmpty())
            return;
          deliver(batch, sink);
          committer.markProcessed(batch.get(batch.size() - 1));
          committer.markBatchFinished();
        })
        .build();
  }

  static void deliver(List<ChangeEvent<SourceRecord, SourceRecord>> batch, Sink sink) {
    try {
      for (var event : batch) {
        SourceRecord record = event.value();
        String id = (String) record.headers().lastWithName("id").value();
        sink.send(id, (String) record.key(), (String) record.value());
      }
      sink.awaitConfirms();
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  static Sink rabbitmq(URI to, String fields) throws Exception {
    var factory = new ConnectionFactory();
    factory.setHost(to.getHost());
    factory.setPort(to.getPort());
    Channel channel = factory.newConnection().createChannel();
    channel.confirmSelect();
    String exchange = to.getQuery().split("=")[1];
    return new Sink() {
      public void send(String id, String key, String payload) throws Exception {
        var properties = new AMQP.BasicProperties.Builder().deliveryMode(2).messageId(id);
        if (fields.equals("all-headers") || fields.equals("properties"))
          properties.type("OrderPlaced").contentType("application/json").timestamp(new Date());
        if (fields.equals("all-headers")) {
          properties.headers(Map.of("postrider-key", key, "postrider-schema-version", "1",
              "postrider-occurred-at", "2026-01-31T09:30:00.000000Z"));
        } else {
          properties.headers(Map.of(fields.equals("properties") ? "postrider-key" : "key", key));
        }
        channel.basicPublish(exchange, "OrderPlaced", true, properties.build(),
            payload.getBytes(StandardCharsets.UTF_8));
      }

      public void awaitConfirms() throws Exception {
        channel.waitForConfirmsOrDie();
      }

      public void close() throws Exception {
        channel.getConnection().close();
      }
    };
  }

  static Sink kafka(URI to) {
    Map<String, Object> settings = Map.of("bootstrap.servers", to.getAuthority(), "acks", "all",
        "enable.idempotence", true, "batch.size", 512 * 1024, "linger.ms", 5);
    var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    String topic = to.getQuery().split("=")[1];
    return new Sink() {
      public void send(String id, String key, String payload) {
        var record = new ProducerRecord<>(topic, key, payload);
        record.headers().add("id", id.getBytes(StandardCharsets.UTF_8));
        producer.send(record);
      }

      public void awaitConfirms() {
        producer.flush();
      }

      public void close() {
        producer.close();
      }
    };
  }
}
