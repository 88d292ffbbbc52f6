#include "feeder/capture/derive/derivation.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "feeder/capture/derive/hand_written.h"
#include "feeder/capture/source/columns.h"

namespace freshet::derive {
namespace {

JoinGraph graph_of(Catalogue& catalogue, const CollectionSource& source) {
  std::vector<std::string> columns;
  const auto select = [&](const std::string& name, std::string_view suffix) {
    columns.push_back(fmt::format("s.{}{} as c{}", pg::quote_identifier(name), suffix, columns.size()));
  };
  for (const std::string& name : source.key) select(name, "");
  for (const std::vector<std::string>& field : source.columns) {
    for (const std::string& name : field) select(name, " is null");  // a view's column cannot have every type
  }
  const TreeNode& query =
      catalogue.analyse(fmt::format("{}", fmt::join(columns, ", ")), capture::subquery(source.query) + " s");
  return build_join_graph(catalogue, query, source.key.size());
}

/// Whether triggers must watch it. A materialized view changes only when it is refreshed, which the catalogue shows.
bool needs_triggers(const Relation& relation) {
  if (relation.kind == 'f') {
    throw UsageError(fmt::format(
        "`source` reads the foreign table {}, whose changes no trigger sees; read it through a materialized view",
        relation.name));
  }
  return relation.kind == 'r' || relation.kind == 'p';
}

/// Rules that differ only in their columns become one.
void add_rule(std::vector<WatchRule>& rules, WatchRule rule) {
  const auto identity = [](const WatchRule& any) {
    return std::tie(any.hand_written, any.watch.table, any.watch.key, any.watch.affects);
  };
  const auto twin = std::ranges::find(rules, identity(rule), identity);
  if (twin == rules.end()) {
    rules.push_back(std::move(rule));
    return;
  }
  std::vector<std::string>& columns = twin->watch.columns;
  std::set<std::string> both(columns.begin(), columns.end());
  both.insert(rule.watch.columns.begin(), rule.watch.columns.end());
  if (columns.empty() || rule.watch.columns.empty()) both.clear();
  columns.assign(both.begin(), both.end());
}

bool has_entry(const std::vector<HandWritten>& entries, const Relation& relation) {
  return std::ranges::any_of(entries, [&](const HandWritten& entry) { return entry.is_for(relation); });
}

void note_columns(const TableOccurrence& occurrence, Derivation& derivation) {
  for (const auto& [number, attribute] : occurrence.relation->attributes) {
    if (occurrence.whole_row || occurrence.columns.contains(attribute.name)) {
      derivation.columns.insert(occurrence.relation->name + "." + attribute.sql);
    }
  }
}

void add_table_rules(const JoinGraph& graph, const std::vector<HandWritten>& entries, Derivation& derivation) {
  const std::vector<std::vector<KeyRoute>> routes = plan_routes(graph);
  for (OccurrenceId id = 0; id < graph.occurrences.size(); ++id) {
    const TableOccurrence& occurrence = graph.occurrences[id];
    if (!needs_triggers(*occurrence.relation)) continue;
    note_columns(occurrence, derivation);
    if (has_entry(entries, *occurrence.relation)) {
      const std::optional<std::string> omission = find_omission(entries, graph, id, !routes[id].empty());
      if (!omission) continue;
      std::string mistake = fmt::format("the watch of {} is wrong: {}", occurrence.relation->name, *omission);
      if (std::ranges::count(derivation.mistakes, mistake) == 0) derivation.mistakes.push_back(std::move(mistake));
    }
    for (const KeyRoute& route : routes[id]) add_rule(derivation.rules, rule_of(graph, route));
    if (routes[id].empty()) {
      add_rule(derivation.rules, rescan_rule(occurrence, "no chain of equal columns leads from its rows to the key"));
    }
  }
}

void add_function_rules(Catalogue& catalogue, const JoinGraph& graph, const std::vector<HandWritten>& entries,
                        Derivation& derivation) {
  const FunctionReads reads = catalogue.reads_of(graph.functions);
  derivation.functions = reads.functions;
  std::map<std::string, WatchRule> by_table;  // since oids differ from one database to its copy
  for (const auto& [oid, function] : reads.relations) {
    const Relation& relation = catalogue.relation(oid);
    derivation.relations.insert(relation.name);
    const TableOccurrence whole{.relation = &relation, .whole_row = true};
    note_columns(whole, derivation);
    if (!needs_triggers(relation) || has_entry(entries, relation)) continue;
    by_table[relation.name] = rescan_rule(whole, function + " may read it");
  }
  for (auto& [table, rule] : by_table) add_rule(derivation.rules, std::move(rule));
  for (const std::string& function : reads.unknowable) {
    const std::string problem = fmt::format("nothing tells which tables {} reads", function);
    if (entries.empty()) {
      throw UsageError(problem + R"(; list them, as in `watch = [{ table = "rates", rescan = true }]`)");
    }
    derivation.warnings.push_back(problem + "; `watch` must list them all");
  }
  if (reads.clock || graph.reads_clock) {
    derivation.warnings.emplace_back(
        "`source` reads the clock, but a document is read again only when its rows change; for an end, use `expires`");
  }
}

}  // namespace

std::vector<Watch> Derivation::watches() const {
  std::vector<Watch> watches;
  watches.reserve(rules.size());
  for (const WatchRule& rule : rules) watches.push_back(rule.watch);
  return watches;
}

bool is_whole_table(const CollectionSource& source) {
  if (source.watches.size() != 1) return false;
  const std::string& table = source.watches.front().table;
  return source.query == "select * from " + table && source.watches.front() == Watch{table, source.key};
}

Derivation derive_watches(pg::Connection& primary, const CollectionSource& source) {
  Derivation derivation;
  for (const Watch& watch : source.watches) derivation.rules.push_back({watch, true});
  if (is_whole_table(source)) return derivation;
  Catalogue catalogue(primary);
  const JoinGraph graph = graph_of(catalogue, source);
  std::vector<HandWritten> entries;
  entries.reserve(source.watches.size());
  for (const Watch& watch : source.watches) entries.emplace_back(catalogue, watch, source.key.size());
  add_table_rules(graph, entries, derivation);
  add_function_rules(catalogue, graph, entries, derivation);
  derivation.leaves_order_open = graph.leaves_order_open || !derivation.relations.empty();
  return derivation;
}

}  // namespace freshet::derive
