package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Places one order. Its arguments are the order's id and its total. */
@SpringBootApplication
public class Application {
  public static void main(String[] arguments) {
    try (var context = SpringApplication.run(Application.class)) {
      var orders = context.getBean(Orders.class);
      orders.place(Long.parseLong(arguments[0]), Integer.parseInt(arguments[1]));
    }
  }
}
