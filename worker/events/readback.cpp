#include "worker/events/readback.h"

#include "worker/runtime/statement.h"

namespace freshet::events {

Readback::Readback(const ConsumerConfig& config, const worker::Context& context)
    : config_(config),
      context_(context),
      sql_("select pg_catalog.row_to_json(freshet_row) from (" + config.readback + "\n) freshet_row limit 2") {}

pg::Connection Readback::connect() {
  pg::Connection connection = worker::connect(context_.primary_url, "readback " + config_.name, context_.interrupt);
  connection.set_timeout(config_.timeout + config_.lease);
  worker::set_if_known(connection, "statement_timeout", config_.timeout);
  parameters_ = worker::parameter_count(connection, sql_);
  return connection;
}

Readback::Turn::Turn(Readback& pool, const worker::Heartbeat& heartbeat) : pool_(pool) {
  std::unique_lock lock(pool_.mutex_);
  while (!pool_.turn_ended_.wait_for(lock, std::chrono::milliseconds(100),
                                     [this] { return pool_.turns_ < kMaxConnections; })) {
    heartbeat();
  }
  ++pool_.turns_;
  if (!pool_.idle_.empty()) {
    connection_.emplace(std::move(pool_.idle_.back()));
    pool_.idle_.pop_back();
  }
}

Readback::Turn::~Turn() {
  const std::lock_guard lock(pool_.mutex_);
  if (connection_ && connection_->is_open()) {
    pool_.idle_.push_back(std::move(*connection_));
  }
  --pool_.turns_;
  pool_.turn_ended_.notify_one();
}

std::string Readback::Turn::row_of(const Event& event) {
  while (true) {
    const bool reused = connection_ && connection_->is_open();
    try {
      if (!reused) {
        connection_.emplace(pool_.connect());
      }
      const pg::Result rows = connection_->exec(pool_.sql_, std::vector(pool_.parameters_.load(), event.key_param()));
      if (rows.size() > 1) {
        throw std::runtime_error("the readback gave several rows; aggregate them into one");
      }
      return rows.empty() ? "null" : rows[0].text(0);
    } catch (const pg::Error& error) {
      // A connection that died while it was idle is no fault of this event's.
      if (!reused || !error.connection_lost()) {
        throw std::runtime_error(std::string("readback: ") + error.what());
      }
    }
  }
}

}  // namespace freshet::events
