#include "searchnode/api/node.h"

#include <thread>

#include "common/runtime/log.h"

namespace freshet::api {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSlowQueuePerThread = 32;
constexpr std::size_t kMaxPeerBodyBytes = 4 << 20;
constexpr auto kDrainPoll = 50ms;
constexpr auto kLongestDrain = 3s;

/// Expensive searches get half of the cores at most.
std::size_t slow_threads(std::size_t threads) {
  return (threads + 1) / 2;
}

}  // namespace

Node::Node(NodeOptions options)
    : http_(std::move(options.http)),
      column_(options.keeper.column),
      address_(options.keeper.address),
      access_(std::move(options.keys)),
      traffic_(metrics_),
      slow_(slow_threads(options.threads), kSlowQueuePerThread * slow_threads(options.threads)) {
  std::vector<http::Loop*> serving;
  for (std::size_t i = 0; i <= options.threads; ++i) {
    loops_.push_back(std::make_unique<http::Loop>(i));
    lanes_.push_back(std::make_unique<cluster::Lane>(*loops_.back(), slow_));
    if (i < options.threads) serving.push_back(loops_.back().get());
  }
  keeper_.emplace(std::move(options.keeper), metrics_);
  live_.emplace(*keeper_, *lanes_.back(), http_.max_live, metrics_);
  api_.emplace(Api::Parts{http_, access_, *keeper_, lanes_, *live_, traffic_, metrics_, [this] { return vitals(); }});
  server_.emplace(options.listen, serving,
                  http::ServerLimits{.body_bytes = kMaxPeerBodyBytes, .connections = http_.max_connections},
                  [this](const std::shared_ptr<http::Exchange>& exchange) { api_->handle(exchange); });
  server_->start();
  log::info("column {} listens on http://{}", raw(column_), server_->endpoint().to_string());
  keeper_->start({.status = [this](const cluster::Report& report) { return node_status(report, vitals()); },
                  .on_generation = [this](const query::Catalog& catalog) { access_.review(catalog); }});
}

Node::~Node() {
  keeper_->leave();
  for (const auto& loop : loops_) loop->stop();
  slow_.stop();
  server_.reset();
  api_.reset();
  live_.reset();
  keeper_.reset();
  lanes_.clear();
  // Each may hold tasks that refer to another's sockets and timers.
  for (const auto& loop : loops_) loop->discard_tasks();
}

void Node::drain() {
  keeper_->leave();
  server_->drain();
  live_->end_all();
  const TimePoint deadline = Clock::now() + kLongestDrain;
  do {
    std::this_thread::sleep_for(kDrainPoll);
  } while ((api_->pending() > 0 || live_->subscribers() > 0) && Clock::now() < deadline);
}

Vitals Node::vitals() const {
  return {.address = address_.to_string(),
          .column = column_,
          .uptime = Clock::now() - started_at_,
          .requests = traffic_.searches(),
          .errors = traffic_.errors(),
          .connections = server_->connections(),
          .pending = api_->pending(),
          .expensive = slow_.backlog(),
          .live_subscribers = live_->subscribers(),
          .live_searches = live_->searches()};
}

}  // namespace freshet::api
