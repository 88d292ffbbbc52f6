#include "searchnode/api/node.h"

#include <thread>

#include "common/runtime/log.h"
#include "searchnode/analytics/analytics.h"
#include "searchnode/cluster/embedders.h"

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

std::optional<http::Certificate> certificate_of(const HttpConfig& config) {
  if (config.tls_cert.empty()) return std::nullopt;
  return http::Certificate(config.tls_cert, config.tls_key);
}

}  // namespace

Node::Node(NodeOptions options)
    : settings_(std::move(options.config_path), std::move(options.config)),
      column_(options.supervisor.column),
      address_(options.supervisor.address),
      name_(options.supervisor.name.empty() ? address_.to_string() : options.supervisor.name),
      keyring_(Access(settings_.own_keys(), options.may_be_open)),
      capacity_{settings_.http().limits},
      request_metrics_(metrics_),
      pool_(slow_threads(options.threads), kSlowQueuePerThread * slow_threads(options.threads)) {
  const HttpConfig& config = settings_.http();
  std::optional<http::Certificate> certificate = certificate_of(config);
  embedders_ = std::make_unique<cluster::Embedders>(options.embedders);
  std::vector<http::Loop*> serving;
  for (std::size_t i = 0; i <= options.threads; ++i) {
    loops_.push_back(std::make_unique<http::Loop>(i));
    reactors_.push_back(std::make_unique<cluster::Reactor>(*loops_.back(), pool_, capacity_, *embedders_,
                                                           options.supervisor.cluster.encrypt));
    if (i < options.threads) serving.push_back(loops_.back().get());
  }
  if (options.analytics) {
    analytics_ = std::make_unique<analytics::Analytics>(*options.analytics, options.supervisor.searchdb_url, metrics_);
  }
  supervisor_.emplace(std::move(options.supervisor), metrics_);
  live_.emplace(*supervisor_, *reactors_.back(), config.max_live, metrics_);
  api_.emplace(Api::Parts{settings_, keyring_, *supervisor_, reactors_, *live_, request_metrics_, metrics_,
                          [this] { return stats(); }, analytics_.get()});
  server_.emplace(
      options.listen, serving,
      http::ServerLimits{.body_bytes = kMaxPeerBodyBytes, .connections = config.max_connections},
      [this](const std::shared_ptr<http::Exchange>& exchange) { api_->handle(exchange); }, std::move(certificate));
  server_->accept_links([this] { return supervisor_->topology()->secrets(); });
  server_->start();
  log::info("column {} listens on {}://{}", raw(column_), config.tls_cert.empty() ? "http" : "https",
            server_->endpoint().to_string());
  supervisor_->start({.status = [this](const cluster::NodeReport& report) { return node_status(report, stats()); },
                      .on_generation = [this](const parse::Catalog& catalog) { keyring_.current()->review(catalog); },
                      .on_tick = [this] { live_->monitor().sweep(); },
                      .on_settings = [this](const searchdb::Settings& stored) { update_settings(&stored); }});
}

Node::~Node() {
  supervisor_->leave();
  for (const auto& loop : loops_) loop->stop();
  pool_.stop();
  embedders_.reset();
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

void Node::update_settings(const searchdb::Settings* stored) {
  settings_.update(stored, {std::bind_front(&Node::replace_http, this), std::bind_front(&Node::replace_keys, this),
                            [this](const Config& own) { embedders_->replace(read_embedders(own)); }});
}

void Node::replace_http(const HttpConfig& http) {
  server_->reconfigure(http.max_connections, certificate_of(http));
  capacity_.limits.set(http.limits);
  live_->limit_subscribers(http.max_live);
}

void Node::replace_keys(std::vector<KeyConfig> keys) {
  const std::size_t count = keys.size();
  Access access(std::move(keys), keyring_.current()->is_open());
  if (const auto layout = supervisor_->topology()->serving) access.review(*layout->catalog);
  const bool refuses_all = count == 0 && !access.is_open();
  keyring_.replace(std::move(access));
  if (refuses_all) log::warn("no key is left, so every client is refused until one is defined");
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
          .live_searches = live_->searches(),
          .settings = settings_.status()};
}

}  // namespace freshet::api
