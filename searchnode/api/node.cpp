#include "searchnode/api/node.h"

#include <thread>

#include "common/runtime/log.h"
#include "searchnode/analytics/analytics.h"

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
      column_(options.supervisor.column),
      address_(options.supervisor.address),
      name_(options.supervisor.name.empty() ? address_.to_string() : options.supervisor.name),
      keyring_(Access(std::move(options.keys), true)),
      capacity_{http_.limits},
      request_metrics_(metrics_),
      pool_(slow_threads(options.threads), kSlowQueuePerThread * slow_threads(options.threads)) {
  std::optional<http::Certificate> certificate;
  if (!http_.tls_cert.empty()) certificate.emplace(http_.tls_cert, http_.tls_key);
  std::vector<http::Loop*> serving;
  for (std::size_t i = 0; i <= options.threads; ++i) {
    loops_.push_back(std::make_unique<http::Loop>(i));
    reactors_.push_back(std::make_unique<cluster::Reactor>(*loops_.back(), pool_, capacity_));
    if (i < options.threads) serving.push_back(loops_.back().get());
  }
  if (options.analytics) {
    analytics_ = std::make_unique<analytics::Analytics>(*options.analytics, options.supervisor.searchdb_url, metrics_);
  }
  supervisor_.emplace(std::move(options.supervisor), metrics_);
  live_.emplace(*supervisor_, *reactors_.back(), http_.max_live, metrics_);
  api_.emplace(Api::Parts{http_, keyring_, *supervisor_, reactors_, *live_, request_metrics_, metrics_,
                          [this] { return stats(); }, analytics_.get()});
  server_.emplace(
      options.listen, serving,
      http::ServerLimits{.body_bytes = kMaxPeerBodyBytes, .connections = http_.max_connections},
      [this](const std::shared_ptr<http::Exchange>& exchange) { api_->handle(exchange); }, std::move(certificate));
  server_->start();
  log::info("column {} listens on {}://{}", raw(column_), http_.tls_cert.empty() ? "http" : "https",
            server_->endpoint().to_string());
  supervisor_->start({.status = [this](const cluster::NodeReport& report) { return node_status(report, stats()); },
                      .on_generation = [this](const parse::Catalog& catalog) { keyring_.current()->review(catalog); },
                      .on_tick = [this] { live_->monitor().sweep(); }});
}

Node::~Node() {
  supervisor_->leave();
  for (const auto& loop : loops_) loop->stop();
  pool_.stop();
  analytics_.reset();
  server_.reset();
  api_.reset();
  live_.reset();
  supervisor_.reset();
  reactors_.clear();
  // Each may hold tasks that refer to another's sockets and timers.
  for (const auto& loop : loops_) loop->discard_tasks();
}

void Node::drain() {
  supervisor_->leave();
  server_->drain();
  live_->end_all();
  const TimePoint deadline = Clock::now() + kLongestDrain;
  do {
    std::this_thread::sleep_for(kDrainPoll);
  } while ((api_->pending() > 0 || live_->subscribers() > 0) && Clock::now() < deadline);
}

void Node::replace_keys(std::vector<KeyConfig> keys) {
  const std::size_t count = keys.size();
  Access access(std::move(keys), keyring_.current()->is_open());
  if (const auto layout = supervisor_->topology()->serving) access.review(*layout->catalog);
  if (count == 0 && !access.is_open()) log::warn("no key is left, so every client is refused until one is defined");
  keyring_.replace(std::move(access));
  log::info("read the keys again: there are {}", count);
}

NodeStats Node::stats() const {
  return {.address = address_.to_string(),
          .name = name_,
          .column = column_,
          .uptime = Clock::now() - started_at_,
          .requests = request_metrics_.searches(),
          .errors = request_metrics_.errors(),
          .connections = server_->connections(),
          .pending = api_->pending(),
          .waiting = capacity_.waiting,
          .search_bytes = capacity_.memory_bytes,
          .expensive = pool_.backlog(),
          .live_subscribers = live_->subscribers(),
          .live_searches = live_->searches()};
}

}  // namespace freshet::api
