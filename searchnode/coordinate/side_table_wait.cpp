#include "searchnode/coordinate/side_table_wait.h"

#include <algorithm>

#include "searchnode/cluster/local_column.h"
#include "searchnode/rewrite/rules.h"

namespace freshet::coordinate {
namespace {

/// An idle column gets only a few watermarks a second, so a strict `max_lag_ms` waits for the next.
constexpr std::chrono::milliseconds kNextWatermark{400};

}  // namespace

SideTablesState read_side_tables(const cluster::Layout& layout) {
  return layout.side_tables && layout.replica->index() ? layout.side_tables->read() : SideTablesState{};
}

replica::Need need_of_side_tables(const parse::Catalog& catalog, const parse::ReadOptions& options,
                                  const replica::Need& need) {
  std::vector<CollectionIndex> tables;
  for (const CollectionIndex collection : options.collections) {
    const std::vector<CollectionIndex>& own = catalog.side_tables(collection);
    tables.insert(tables.end(), own.begin(), own.end());
  }
  if (tables.empty() || !options.uses_side_tables) return {};
  replica::Need theirs = need;
  theirs.collections = std::move(tables);
  return theirs;
}

bool await_side_tables(http::Loop& loop, const cluster::Layout& layout, const replica::Need& need,
                       execute::Budget& budget, std::function<void()> done) {
  if (!layout.replica || !need.is_strict()) return false;
  const TimePoint until =
      need.awaits_commits() ? budget.deadline() : std::min(budget.deadline(), Clock::now() + kNextWatermark);
  return cluster::await_need(loop, *layout.replica, need, budget, until, std::move(done));
}

Failure explain_side_tables(const cluster::Layout& layout, const SideTablesState& state, const replica::Need& need,
                            WallTime now) {
  if (!layout.replica) return {.detail = "this node holds no column, and so lacks the collection's synonyms and rules"};
  return replica::explain_shortfall(state.watermark.get(), need, layout.replica->column(), now);
}

void note_side_tables(const SideTablesState& state, const replica::Need& need, WallTime now, Freshness& freshness) {
  freshness.as_of = *replica::vouched_as_of(*state.watermark, need.collections);
  freshness.lag_ms = static_cast<double>(replica::lag_of(freshness.as_of, now).count()) / 1000;
}

void depend_on_side_tables(const SideTablesState& state, const replica::Need& need, Gathered& result) {
  const auto request = std::make_shared<ColumnRequest>();
  for (const CollectionIndex table : need.collections) {
    request->tasks.push_back(std::make_shared<const Task>(Task{{.collection = table, .fields = {0}}}));
  }
  result.dependencies.push_back({result.layout->replica->column(), request, state.watermark->next});
  result.has_timed_rules = std::ranges::any_of(result.read_options.collections, [&](CollectionIndex collection) {
    const auto& rules = state.rows->of[collection].rules;
    return rules && rules->reads_clock();
  });
}

}  // namespace freshet::coordinate
