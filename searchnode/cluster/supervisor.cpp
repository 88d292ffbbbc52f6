#include "searchnode/cluster/supervisor.h"

#include <malloc.h>

#include <algorithm>

#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "searchnode/analysis/language.h"

namespace freshet::cluster {
namespace {

using namespace std::chrono_literals;
using searchdb::GenerationState;

constexpr auto kSupervisorTick = 25ms;
constexpr auto kStatusInterval = 250ms;
/// How long a starting node waits for the search DB before it goes by its data directory.
constexpr auto kRecallAfter = 1s;
/// A generation outlasts its use, for the sake of nodes that have not heard yet.
constexpr auto kRetiredKept = 10s;
/// By then every node knows the next generation, on which a search that is turned away begins again.
constexpr auto kRetiredAwaited = 500ms;

}  // namespace

Supervisor::Supervisor(SupervisorOptions options, Metrics& metrics)
    : options_(std::move(options)),
      metrics_(metrics),
      syncs_(options_.searchdb_url),
      members_(options_.address.to_string(), options_.column),
      topology_(std::make_shared<const Topology>()),
      report_(std::make_shared<const NodeReport>(NodeReport{.obstacle = "the node is starting"})) {
  if (!options_.data_dir.empty()) data_.emplace(options_.data_dir, options_.column);
}

Supervisor::~Supervisor() {
  leave();
}

void Supervisor::start(Hooks hooks) {
  hooks_ = std::move(hooks);
  started_at_ = Clock::now();
  registrar_.emplace(options_.searchdb_url, encrypts());
  thread_ = std::jthread([this](const std::stop_token& stop) {
    do {
      tick();
    } while (sleep_for(stop, kSupervisorTick));
  });
}

void Supervisor::leave() {
  thread_ = {};
  registrar_.reset();
}

std::shared_ptr<const Topology> Supervisor::topology() const {
  const std::scoped_lock lock(mutex_);
  return topology_;
}

std::shared_ptr<const NodeReport> Supervisor::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

void Supervisor::tick() {
  Registrar::State state = registrar_->state();
  const TimePoint now = Clock::now();
  if (const auto directory = choose_directory(state); directory != directory_) {
    directory_ = directory;
    follow_secret(directory->identity);
    adopt(*directory);
    members_.update(directory->members, now);
    choose_serving(now);
    drop_unneeded(now);
    publish_topology();
  }
  state.directory = directory_;
  for (auto& [id, kept] : kept_) {
    if (kept.state != GenerationState::retired || !current_) kept.fed_at = now;
    if (!kept.replicator) continue;
    kept.replicator->open_if_ready(state.link == Registrar::Link::up);
    kept.replicator->replica()->set_retired(now - kept.fed_at > kRetiredAwaited);
  }
  publish_report(std::move(state));
  announce(now);
  hooks_.on_tick();
}

// What is remembered may be of another cluster, so it counts only where the search DB cannot be asked.
std::shared_ptr<const searchdb::Directory> Supervisor::choose_directory(const Registrar::State& state) {
  if (state.directory) return state.directory;
  const bool unreachable = state.link == Registrar::Link::down ||
                           (state.link == Registrar::Link::connecting && Clock::now() - started_at_ > kRecallAfter);
  if (data_ && unreachable && !std::exchange(tried_recall_, true)) {
    if (std::optional<searchdb::Directory> remembered = data_->recall()) {
      log::info("going by {} until the search DB answers", options_.data_dir);
      return std::make_shared<const searchdb::Directory>(std::move(*remembered));
    }
  }
  return directory_;
}

void Supervisor::adopt(const searchdb::Directory& directory) {
  const searchdb::Settings& settings = directory.settings;
  if (settings.revision != 0 && std::exchange(revision_, settings.revision) != settings.revision) {
    hooks_.on_settings(settings);
  }
  for (auto& [id, kept] : kept_) kept.state = GenerationState::retired;
  current_.reset();
  bool grown = false;
  std::string refusal;
  for (const searchdb::StoredGeneration& stored : directory.generations) {
    const GenerationId id = stored.generation.id;
    if (!kept_.contains(id)) {
      try {
        kept_.emplace(id, take_on(stored.generation, directory));
      } catch (const UsageError& missing) {  // It is tried again with the next directory.
        refusal = fmt::format("generation {} cannot be loaded: {}", raw(id), missing.what());
        continue;
      }
      grown = true;
    } else if (auto& catalog = kept_.at(id).catalog; !catalog->is_of(stored.generation, settings.earlier)) {
      catalog = std::make_shared<const parse::Catalog>(stored.generation, settings.earlier);
    }
    kept_.at(id).state = stored.state;
    if (stored.state == GenerationState::current) current_ = id;
  }
  if (!refusal.empty() && refusal != refusal_) log::error("{}", refusal);
  refusal_ = std::move(refusal);
  if (!data_ || !directory.read_at || !current_) return;
  data_->remember(directory);
  if (grown) {
    std::vector<GenerationId> ids;
    ids.reserve(kept_.size());
    for (const auto& [id, kept] : kept_) ids.push_back(id);
    data_->keep_only(ids);
  }
}

void Supervisor::follow_secret(const searchdb::Identity& identity) {
  for (auto& [id, kept] : kept_) {
    if (kept.identity.id != identity.id || kept.identity == identity) continue;
    kept.identity = identity;
    if (kept.replicator) kept.replicator->rekey(identity.secret);
  }
}

Supervisor::Kept Supervisor::take_on(const Generation& generation, const searchdb::Directory& directory) {
  const std::string& secret = directory.identity.secret;
  std::string analysis = analysis::analysis_version(generation.schema);
  Kept kept{std::make_shared<const parse::Catalog>(generation, directory.settings.earlier), directory.identity,
            std::move(analysis)};
  hooks_.on_generation(*kept.catalog);
  if (raw(options_.column) >= generation.columns) {
    log::warn("generation {} has no column {}: its columns are 0 to {}", raw(generation.id), raw(options_.column),
              generation.columns - 1);
    return kept;
  }
  log::info("loading column {} of generation {}", raw(options_.column), raw(generation.id));
  replica::ReplicatorOptions options{{options_.cluster, options_.searchdb_url, secret, generation.id, options_.column},
                                     data_ ? &*data_ : nullptr,
                                     options_.checkpoint_interval,
                                     options_.index};
  if (const auto follower = std::make_shared<SideTableFollower>(generation.schema); follower->has_tables()) {
    kept.side_tables = follower;
    options.on_watermark = std::bind_front(&SideTableFollower::follow, follower);
  }
  kept.replicator = std::make_unique<replica::Replicator>(generation, std::move(options), metrics_);
  return kept;
}

// A reindex makes a generation current once it is whole, but a restored database does so before anything is scanned.
void Supervisor::choose_serving(TimePoint now) {
  const auto is_whole = [&](GenerationId id) { return members_.covers(kept_.at(id).catalog->generation()); };
  // After an outage of the search DB, every node looks dead until it has announced itself again.
  if (serving_ == current_ || !serving_ || is_whole(*serving_)) {
    serving_broken_since_.reset();
  } else if (!serving_broken_since_) {
    serving_broken_since_ = now;
  }
  const bool given_up = serving_broken_since_ && now - *serving_broken_since_ > searchdb::kMemberTimeout;
  if (current_ && serving_ != current_ && (!serving_ || is_whole(*current_) || given_up)) {
    if (serving_) log::info("searches now read generation {}", raw(*current_));
    serving_ = current_;
  }
  for (auto& [id, kept] : kept_) {
    if (kept.state != GenerationState::retired || id == serving_) kept.needed_at = now;
  }
}

void Supervisor::drop_unneeded(TimePoint now) {
  for (auto kept = kept_.begin(); kept != kept_.end();) {
    if (now - kept->second.needed_at < kRetiredKept) {
      ++kept;
      continue;
    }
    log::info("dropping generation {}", raw(kept->first));
    if (kept->second.replicator) kept->second.replicator->discard();
    kept = kept_.erase(kept);
    malloc_trim(0);
  }
}

void Supervisor::publish_topology() {
  auto topology = std::make_shared<Topology>();
  for (const auto& [id, kept] : kept_) {
    topology->layouts.push_back(std::make_shared<const Layout>(
        Layout{kept.catalog, kept.identity.secret, kept.replicator ? kept.replicator->replica() : nullptr,
               members_.routes(kept.catalog->generation()), kept.side_tables}));
    if (id == current_) topology->current = topology->layouts.back();
    if (id == serving_) topology->serving = topology->layouts.back();
  }
  const std::scoped_lock lock(mutex_);
  topology_ = std::move(topology);
}

void Supervisor::publish_report(Registrar::State state) {
  auto report = std::make_shared<NodeReport>();
  report->obstacle = !serving_ && !refusal_.empty() ? refusal_ : obstacle(state);
  report->refusal = refusal_;
  report->searchdb = std::move(state);
  report->encrypt = encrypts();
  for (const auto& [id, kept] : kept_) {
    NodeReport::Held held{kept.catalog, kept.analysis, kept.state};
    if (kept.replicator) {
      held.replica = kept.replicator->replica();
      held.subscription = kept.replicator->status();
    }
    if (kept.side_tables) held.side_rows = kept.side_tables->read().rows;
    report->generations.insert(id == serving_ ? report->generations.begin() : report->generations.end(), held);
  }
  const std::scoped_lock lock(mutex_);
  if (report->obstacle.empty() && !report_->obstacle.empty()) log::info("column {} is ready", raw(options_.column));
  report_ = std::move(report);
}

std::string Supervisor::obstacle(const Registrar::State& state) const {
  if (!serving_) {
    if (state.link == Registrar::Link::up) return "there is nothing to search yet; run freshetctl init";
    return state.link == Registrar::Link::uninitialised
               ? "the search DB is not set up; check its URL, or run freshetctl init"
               : "the search DB has not been reached yet; this node's log and status say why";
  }
  const replica::Replicator* replicator = kept_.at(*serving_).replicator.get();
  for (const auto& [id, kept] : kept_) {
    if (replicator == nullptr && kept.state == GenerationState::building) replicator = kept.replicator.get();
  }
  if (replicator == nullptr) return fmt::format("the cluster has no column {}", raw(options_.column));
  if (replicator->replica()->is_ready()) return "";
  return fmt::format("column {} {}", raw(options_.column),
                     replicator->status().caught_up ? "waits for the feeder's first scan" : "is still loading");
}

void Supervisor::announce(TimePoint now) {
  std::vector<GenerationId> ready;
  for (const auto& [id, kept] : kept_) {
    if (kept.replicator && kept.replicator->replica()->is_ready()) ready.push_back(id);
  }
  const std::pair settings(revision_, serving_);
  const bool is_news = std::exchange(announced_settings_, settings) != settings;
  if (!is_news && ready == announced_ready_ && now - announced_at_ < kStatusInterval) return;
  // Loading leaves much freed memory behind.
  if (ready.size() > announced_ready_.size()) malloc_trim(0);
  announced_ready_ = ready;
  announced_at_ = now;
  const std::string address = options_.address.to_string();
  registrar_->describe({searchdb::Role::node, options_.name.empty() ? address : options_.name, address, options_.column,
                        ready, hooks_.status(*report())},
                       is_news);
}

}  // namespace freshet::cluster
