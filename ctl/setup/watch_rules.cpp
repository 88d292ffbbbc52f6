#include "ctl/setup/watch_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "common/schema/side_table.h"
#include "ctl/setup/has_index.sql.h"
#include "ctl/toml_text.h"
#include "feeder/capture/source/source.h"

namespace freshet::ctl {
namespace {

std::string array_text(const std::vector<std::string>& elements) {
  pg::ArrayText array;
  for (const std::string& element : elements) array.add(element);
  return array.str();
}

std::vector<std::string> find_missing_indexes(pg::Connection& primary, const derive::Derivation& derivation) {
  std::vector<std::string> statements;
  for (const derive::WatchRule& rule : derivation.rules) {
    for (const derive::Lookup& lookup : rule.lookups) {
      const pg::Result served = primary.exec(embedded::ctl_setup_has_index_sql,
                                             {lookup.table, array_text(lookup.columns), array_text(lookup.constant)});
      std::string statement = fmt::format("create index on {} {}({});", lookup.table,
                                          lookup.in_array ? "using gin " : "", fmt::join(lookup.columns, ", "));
      if (served[0].boolean(0) || std::ranges::count(statements, statement) > 0) continue;
      statements.push_back(std::move(statement));
    }
  }
  return statements;
}

void warn_of_sequential_scans(pg::Connection& primary, const CollectionConfig& config) {
  Collection collection = config.collection;
  for (Field& field : collection.fields) field.from.clear();  // the table of embeddings may not exist yet
  const capture::Source source(primary, collection, config.source);
  const pg::Query read = source.read_query({});
  pg::Transaction transaction(primary);
  primary.script(
      fmt::format("set local enable_seqscan = off; set local plan_cache_mode = force_generic_plan;"
                  "prepare readback as {}",
                  read.sql));
  const std::vector<std::string_view> nulls(read.params.size(), "null");
  for (const pg::Row& line :
       primary.exec(fmt::format("explain (costs off) execute readback({})", fmt::join(nulls, ", ")))) {
    const std::size_t at = line.view(0).find("Seq Scan on ");
    if (at == std::string_view::npos) continue;
    log::warn("{}: each change is read back with a {}; unless that table stays small, give it an index", config.where,
              line.view(0).substr(at));
  }
  primary.script("deallocate readback");
}

/// The planner's estimate.
std::string document_count(pg::Connection& primary, const CollectionSource& source) {
  const std::string plan = primary.exec("explain select from " + capture::subquery(source.query) + " s")[0].text(0);
  const std::size_t start = plan.rfind(" rows=") + std::string_view(" rows=").size();
  return plan.substr(start, plan.find(' ', start) - start);
}

std::string toml_of(const Watch& watch) {
  std::string entry = "table = " + toml_value(watch.table);
  if (watch.key.size() == 1) entry += ", key = " + toml_value(watch.key.front());
  if (watch.key.size() > 1) entry += ", key = " + toml_value(watch.key);
  if (!watch.columns.empty()) entry += ", columns = " + toml_value(watch.columns);
  if (!watch.affects.empty()) entry += ", affects = " + toml_value(watch.affects);
  if (watch.rescan) entry += ", rescan = true";
  return "{ " + entry + " }";
}

}  // namespace

WatchRules review_watch_rules(pg::Connection& primary, const CollectionConfig& config) {
  WatchRules rules{config.collection.name, config.where, derive::derive_watches(primary, config.source)};
  for (const std::string& mistake : rules.derivation.mistakes) {
    log::warn("{}: {}. The derived rule is used beside it; remove the entry", config.where, mistake);
  }
  for (const std::string& warning : rules.derivation.warnings) log::warn("{}: {}", config.where, warning);
  if (is_in_buckets(config.collection)) return rules;
  for (const derive::WatchRule& rule : rules.derivation.rules) {
    if (rule.cause.empty()) continue;
    log::warn(
        "{}: {} falls back to a rescan, since {}: each change to it re-reads the whole collection (about {} "
        "documents), and `after_xid` waits for that. If it changes often, give it a `watch` entry with `affects`",
        config.where, rule.watch.table, rule.cause, document_count(primary, config.source));
  }
  rules.missing_indexes = find_missing_indexes(primary, rules.derivation);
  for (const std::string& statement : rules.missing_indexes) {
    log::warn("{}: following a change reads a whole table; unless that stays small: {}", config.where, statement);
  }
  if (rules.missing_indexes.empty()) warn_of_sequential_scans(primary, config);
  return rules;
}

std::string sql_comment_of(const WatchRules& rules) {
  // A side table takes no `watch` from the config.
  const std::string_view section = rules.collection.find('.') == std::string::npos ? "collections." : "";
  std::string text = fmt::format("[{}{}]\nwatch = [\n", section, rules.collection);
  for (const derive::WatchRule& rule : rules.derivation.rules) {
    const std::string remark = rule.hand_written ? "from the config" : rule.cause;
    text += fmt::format("  {},{}{}\n", toml_of(rule.watch), remark.empty() ? "" : "  # ", remark);
  }
  text += "]\n";
  for (const std::string& statement : rules.missing_indexes) text += fmt::format("# missing: {}\n", statement);
  // No name may end the comment, or open another inside it.
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    if (text[at - 1] == '*' || text[at + 1] == '*') text.replace(at, 1, "\\u002F");
  }
  return fmt::format("/*\n{}*/\n", text);
}

}  // namespace freshet::ctl
