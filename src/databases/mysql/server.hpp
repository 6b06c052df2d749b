#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "databases/mysql/connection.hpp"
#include "databases/mysql/numbering.hpp"
#include "databases/mysql/numbering_ahead.hpp"
#include "databases/shared_pool.hpp"

namespace postrider::mysql {

/// The connections to one database.
///
/// An AUTO_INCREMENT is drawn before commit, and MySQL does not say who may still commit one. So a
/// message is inserted without a number, and a relay or an operator gives it one.
class Server final : public detail::Engine {
 public:
  using Use = detail::ConnectionShare::Use;

  Server(const std::string& url, const DatabaseOptions& options);

  [[nodiscard]] const char* statement(std::string_view path) const override;
  detail::Work begin_read(detail::Caller caller) override;
  detail::Work begin_write() override;
  detail::Work begin_turn(detail::Caller caller) override;
  detail::Work begin_heartbeat(detail::Caller caller) override;
  bool number_messages() override;
  void number_for_report() override;
  void number_for_read(detail::Seq through) override;
  detail::Seq last_seq(const detail::Work& work) override;

  /// Neither has a transaction yet.
  ConnectionPool::Borrowed borrow_for_unit() { return units_.borrow(); }
  /// Null only if it is for keeping, and the bound has no room for that.
  ConnectionPool::Borrowed borrow_for_table(Use use = Use::brief);

  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  /// A place among those who ask the server for a turn.
  struct Contender {
    static bool reusable() noexcept { return true; }
  };
  using Contenders = detail::Pool<Contender>;

  std::unique_ptr<Connection> connect();
  ConnectionPool::Borrowed borrow_current(std::chrono::seconds idle_limit);
  ConnectionPool::Borrowed begin_committed();
  ConnectionPool::Borrowed begin_among(Contenders& contenders);
  bool number_unless_another_does(bool also_put_off);
  std::optional<detail::Seq> last_if_any_waits();

  Settings settings_;
  std::mutex mutex_;
  Connection::Boot boot_;
  std::string life_;
  Numbering numbering_;
  std::atomic<detail::Seq> numbered_through_ = 0;  ///< by the last turn that was taken for a read
  ConnectionPool units_;
  Contenders writers_;
  Contenders numberers_;
  detail::SharedPool<Connection> pool_;
  /// Last, since its thread uses all the others.
  NumberingAhead ahead_{
      [this](bool also_put_off) { return number_unless_another_does(also_put_off); }};
};

}  // namespace postrider::mysql
