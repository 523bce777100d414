import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Produce SERVERS TOPIC: writes 500 reviews in each codec with Kafka's own client. */
public class Produce {
  public static void main(String[] args) {
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      Map<String, Object> config =
          Map.of("bootstrap.servers", args[0], "compression.type", codec,
              "batch.size", 500_000, "linger.ms", 10_000);
      var text = new StringSerializer();
      try (var producer = new KafkaProducer<>(config, text, text)) {
        for (int number = 0; number < 500; number++) {
          String review = "{\"text\":\"" + "温泉がとても良かったです。".repeat(1 + number % 9) + "\"}";
          producer.send(new ProducerRecord<>(args[1], codec, review));
        }
      }
    }
  }
}
