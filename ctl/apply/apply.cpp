#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ctl/apply/await_nodes.h"
#include "ctl/apply/changes.h"
#include "ctl/commands.h"
#include "ctl/setup/installation.h"
#include "ctl/setup/rebuild.h"
#include "searchdb/settings.h"
#include "searchnode/api/access.h"

namespace freshet::ctl {
namespace {

using searchdb::StoredGeneration;

constexpr std::size_t kMostEarlierSettings = 100;

/// How the generations come to match the config.
struct Way {
  enum class Kind {
    first,     ///< no search has been answered yet, so that nothing is lost by starting afresh
    in_place,  ///< the current generation has the same documents
    resume,    ///< the one that is being built has
    rebuild,
  };

  Kind kind = Kind::first;
  std::vector<std::string> lines = {};
};

Way choose_way(const std::vector<StoredGeneration>& live, const capture::Definition& wanted) {
  if (live.empty()) return {Way::Kind::first, collection_changes({wanted.columns}, wanted)};
  const capture::Definition current = capture::decode_definition(live.front().definition);
  Way way{Way::Kind::rebuild, collection_changes(current, wanted)};
  if (capture::has_same_documents(current, wanted)) {
    way.kind = Way::Kind::in_place;
  } else if (!live.front().scanned || current.sources.empty()) {
    way = {Way::Kind::first, collection_changes({wanted.columns}, wanted)};
  }
  if (live.size() == 1) return way;
  const auto building = raw(live.back().generation.id);
  if (!capture::has_same_documents(capture::decode_definition(live.back().definition), wanted)) {
    way.lines.push_back(fmt::format("generation {}: abandon its build", building));
  } else if (way.kind == Way::Kind::rebuild) {
    way = {Way::Kind::resume, {fmt::format("generation {}: go on building it", building)}};
  }
  return way;
}

void remember_replaced(const Schema& current, const Schema& wanted, std::vector<EarlierSettings>& earlier) {
  for (const Collection& collection : current.collections) {
    const std::optional<CollectionIndex> next = wanted.find_collection(collection.name);
    if (!next || wanted.collections[*next] == collection) continue;
    const EarlierSettings replaced = EarlierSettings::of(collection);
    std::erase(earlier, replaced);
    earlier.push_back(replaced);
  }
  if (earlier.size() > kMostEarlierSettings) earlier.erase(earlier.begin(), earlier.end() - kMostEarlierSettings);
}

std::string access_sections(const Config& config) {
  std::string text;
  for (const std::string_view section : {"http", "keys"}) {
    if (config[section]) text += fmt::format("{} = {}\n", section, config[section].to_toml());
  }
  return text;
}

/// One run of the command, for as long as it has the installation to itself.
class Application {
 public:
  Application(const Config& config, const ApplyOptions& options)
      : config_(config),
        patience_(std::chrono::seconds(options.lock_wait_s)),
        access_(api::read_keys(config), false),
        installation_(config, {options.grant}),
        wanted_(installation_.definition()) {
    installation_.require_paired();
    access_.review(parse::Catalog({{}, wanted_.columns, wanted_.schema}));
    live_ = installation_.generations();
    if (!live_.empty()) settings_ = searchdb::read_settings(installation_.search());
    way_ = choose_way(live_, wanted_);
    for (std::string& line : access_changes(settings_, config)) way_.lines.push_back(std::move(line));
  }

  void describe() {
    std::vector<migration::Step> steps = installation_.search_steps();
    for (migration::Step& step : installation_.primary_steps()) steps.push_back(std::move(step));
    for (const migration::Step& step : steps) fmt::print("due: {}\n", step.purpose);
    print_lines();
    fmt::print("{}\n", steps.empty() && way_.lines.empty() ? "Nothing is due." : "Nothing was changed.");
  }

  /// Gives the generation that is being built for it, if one is.
  std::optional<StoredGeneration> run() {
    installation_.migrate(patience_);
    print_lines();
    const GenerationId fresh = searchdb::new_generation_id();
    if (way_.kind == Way::Kind::rebuild) settings_.copying = fresh;
    store_settings();
    pg::Connection& search = installation_.search();
    if (way_.kind == Way::Kind::first) {
      if (searchdb::promote(search, installation_.add_generation(fresh))) installation_.migrate(patience_);
    } else if (way_.kind == Way::Kind::rebuild) {
      installation_.add_generation(fresh);
    } else if (live_.size() > 1 && way_.kind == Way::Kind::in_place && !is_wanted(live_.back())) {
      searchdb::retire(search, live_.back().generation.id);
      installation_.record_pairing();
      drop_unused_triggers(installation_, patience_);
    }
    installation_.record_pairing();
    if (way_.kind != Way::Kind::rebuild && way_.kind != Way::Kind::resume) return std::nullopt;
    return installation_.generations().back();
  }

  std::uint64_t revision() const { return settings_.revision; }
  GenerationId replaced() const { return live_.empty() ? GenerationId{} : live_.front().generation.id; }

 private:
  void print_lines() const {
    for (const std::string& line : way_.lines) fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  bool is_wanted(const StoredGeneration& stored) const {
    return capture::has_same_documents(capture::decode_definition(stored.definition), wanted_);
  }

  /// In one transaction, so that a node that has seen the revision has seen the rest.
  void store_settings() {
    pg::Connection& search = installation_.search();
    pg::Transaction transaction(search);
    for (const StoredGeneration& stored : live_) {
      if (is_wanted(stored) && !installation_.matches_config(stored))
        installation_.change_settings(stored.generation.id);
    }
    if (!live_.empty()) remember_replaced(live_.front().generation.schema, wanted_.schema, settings_.earlier);
    // By the clock too, or a wiped search DB would repeat a revision that nodes have seen.
    settings_.revision = std::max<std::uint64_t>(settings_.revision + 1, wall_now().time_since_epoch().count());
    settings_.config = access_sections(config_);
    searchdb::write_settings(search, settings_);
    transaction.commit();
  }

  const Config& config_;
  const Duration patience_;
  const api::Access access_;
  Installation installation_;
  const capture::Definition& wanted_;
  std::vector<StoredGeneration> live_;
  searchdb::Settings settings_;
  Way way_;
};

}  // namespace

int apply(const Config& config, const ApplyOptions& options) {
  std::optional<Application> application(std::in_place, config, options);
  if (options.dry_run) {
    application->describe();
    return 0;
  }
  const std::optional<StoredGeneration> building = application->run();
  const std::uint64_t revision = application->revision();
  const GenerationId replaced = application->replaced();
  application.reset();  // which lets other commands in

  std::optional<GenerationId> served;
  if (building) {
    fmt::print("Generation {} is being built. It goes on if you stop this command.\n", raw(building->generation.id));
    std::fflush(stdout);
    if (!options.no_wait) served = finish_build(config, *building, replaced, std::chrono::seconds(options.lock_wait_s));
  }
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  return await_nodes(search, revision, served, std::chrono::seconds(options.timeout_s)) ? 0 : 1;
}

}  // namespace freshet::ctl
