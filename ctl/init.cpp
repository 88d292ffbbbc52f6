#include <fmt/core.h>

#include "common/migration/migration.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/commands.h"
#include "ctl/setup/installation.h"

namespace freshet::ctl {
namespace {

constexpr std::string_view kReindexAdvice =
    "the config's collections or columns differ from those that are served; run `freshetctl reindex` or `freshetctl "
    "apply`";

enum class GenerationNeed { none, first, reindex };

GenerationNeed generation_need(Installation& installation) {
  const std::vector<searchdb::StoredGeneration> live = installation.generations();
  if (live.empty()) return GenerationNeed::first;
  if (installation.matches_config(live.back())) return GenerationNeed::none;
  // Nothing is lost by replacing a generation that no search has been answered from.
  const bool served = live.front().scanned && !live.front().generation.schema.collections.empty();
  return served ? GenerationNeed::reindex : GenerationNeed::first;
}

int print_sql(Installation& installation) {
  const std::vector<migration::Step> steps = installation.primary_steps();
  if (const std::string obstacle = installation.publication_obstacle(steps); !obstacle.empty())
    log::warn("{}", obstacle);
  for (const WatchRules& rules : installation.watch_rules()) fmt::print("{}\n", sql_comment_of(rules));
  for (const migration::Step& step : installation.search_steps()) {
    fmt::print("-- In the search DB\n{}\n", migration::script_of(step));
  }
  for (const migration::Step& step : steps) fmt::print("{}\n", migration::script_of(step));
  const GenerationNeed need = generation_need(installation);
  if (need == GenerationNeed::first)
    fmt::print("-- `freshetctl init` then records the collections in both databases.\n");
  if (need == GenerationNeed::reindex) fmt::print("-- Also, {}.\n", kReindexAdvice);
  return 0;
}

int check_installation(Installation& installation) {
  std::vector<std::string> due;
  for (const migration::Step& step : installation.search_steps()) due.push_back(step.purpose);
  for (const migration::Step& step : installation.primary_steps()) due.push_back(step.purpose);
  const GenerationNeed need = generation_need(installation);
  if (need == GenerationNeed::first || !installation.is_paired()) due.emplace_back("record the collections");
  if (need == GenerationNeed::reindex) due.emplace_back(kReindexAdvice);
  for (const WatchRules& rules : installation.watch_rules()) {
    for (const std::string& mistake : rules.derivation.mistakes) {
      due.push_back(fmt::format("correct {}, where {}", rules.where, mistake));
    }
  }
  for (const std::string& purpose : due) fmt::print("due: {}\n", purpose);
  if (due.empty()) fmt::print("The databases match the config.\n");
  return due.empty() ? 0 : 1;
}

}  // namespace

int init(const Config& config, const InitOptions& options) {
  if (options.dry_run && options.check) throw UsageError("give either --dry-run or --check");
  Installation installation(config, {options.grant, options.allow_publication});
  if (!options.take_over) installation.require_paired();
  if (options.dry_run) return print_sql(installation);
  if (options.check) return check_installation(installation);

  // Triggers first: a scan sees all that was written before them.
  const std::chrono::seconds patience(options.lock_wait_s);
  installation.migrate(patience);
  const GenerationNeed need = generation_need(installation);
  if (need == GenerationNeed::first) {
    const bool replaced = searchdb::promote(installation.search(), installation.add_generation());
    if (replaced) installation.migrate(patience);
  } else if (options.take_over && !installation.is_paired()) {
    installation.add_generation();
  }
  installation.record_pairing();
  if (generation_need(installation) == GenerationNeed::reindex) {
    fmt::print("The schemas and triggers are in place, but {}.\n", kReindexAdvice);
  } else {
    fmt::print("The databases match the config.\n");
  }
  return 0;
}

}  // namespace freshet::ctl
