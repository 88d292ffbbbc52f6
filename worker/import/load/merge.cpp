#include "worker/import/load/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "worker/import/load/advance_sequence.sql.h"
#include "worker/import/load/drop_duplicates.sql.h"
#include "worker/import/load/unique_key.sql.h"

namespace freshet::importing {
namespace {

constexpr std::string_view kForeignKeyViolation = "23503";
constexpr std::string_view kInRange = "s.position >= $1 and s.position < $2";

std::string same_key(const ColumnMatcher& matcher) {
  std::vector<std::string> tests;
  for (const std::size_t column : matcher.key()) {
    tests.push_back(fmt::format("t.{} = s.{}", pg::quote_identifier(matcher.table().columns[column].name),
                                Stage::Column{column}.name()));
  }
  return fmt::format("{}", fmt::join(tests, " and "));
}

/// The staged value, or `otherwise` in a row that gives none.
std::string staged_or(const Stage& stage, std::size_t index, const pg::TableColumn& target,
                      std::string_view otherwise) {
  const Stage::Column& column = stage.columns()[index];
  if (column.always_given) {
    return "s." + column.name();
  }
  return fmt::format("(case when substr(s.given, {}, 1) = '1' then s.{} else ({})::{} end)::{}", index + 1,
                     column.name(), otherwise, target.type, target.type);
}

std::string update_statement(const ColumnMatcher& matcher, const Stage& stage) {
  std::vector<std::string> names;
  std::vector<std::string> before;
  std::vector<std::string> after;
  for (std::size_t i = 0; i < stage.columns().size(); ++i) {
    const pg::TableColumn& target = matcher.table().columns[stage.columns()[i].target];
    if (!target.always_identity && std::ranges::count(matcher.key(), stage.columns()[i].target) == 0) {
      names.push_back(pg::quote_identifier(target.name));
      before.push_back(fmt::format("t.{}::{}", names.back(), target.type));
      after.push_back(staged_or(stage, i, target, "t." + names.back()));
    }
  }
  // Comparing bytes works for types without an equality, such as json, and sees a change that citext would not.
  return names.empty() ? ""
                       : fmt::format(
                             "update {0} t set ({1}) = row({2}) from pg_temp.freshet_stage s "
                             "where {3} and {4} and pg_catalog.record_image_ne(row({5}), row({2}))",
                             matcher.table().name, fmt::join(names, ", "), fmt::join(after, ", "), same_key(matcher),
                             kInRange, fmt::join(before, ", "));
}

/// Not `on conflict`, which would lock unchanged rows, fire their insert triggers, and demand every required column.
/// The count has all new rows found before the first goes in: a table that is nearly empty is scanned for each row, and
/// must not grow meanwhile.
std::string insert_statement(const ColumnMatcher& matcher, const Stage& stage) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < stage.columns().size(); ++i) {
    const pg::TableColumn& target = matcher.table().columns[stage.columns()[i].target];
    names.push_back(pg::quote_identifier(target.name));
    values.push_back(staged_or(stage, i, target, target.default_sql.empty() ? "null" : target.default_sql));
  }
  return fmt::format(
      "with fresh as materialized "
      "(select * from pg_temp.freshet_stage s where {3} and not exists (select from {0} t where {4}){5}) "
      "insert into {0} ({1}) overriding system value select {2} from fresh s where (select count(*) from fresh) > 0",
      matcher.table().name, fmt::join(names, ", "), fmt::join(values, ", "), kInRange, same_key(matcher),
      stage.keyless_rows() > 0 ? " order by position" : "");
}

}  // namespace

void require_unique_key(pg::Connection& primary, const ColumnMatcher& matcher) {
  pg::ArrayText key;
  for (const std::size_t column : matcher.key()) {
    key.add(matcher.table().columns[column].name);
  }
  if (!primary.exec(embedded::worker_import_load_unique_key_sql, {matcher.table().name, key.str()})[0].boolean(0)) {
    throw UsageError(fmt::format("{} cannot be the key, since {} has no unique index on it", matcher.key_names(),
                                 matcher.table().name));
  }
}

Merge::Merge(pg::Connection& primary, const ColumnMatcher& matcher, const Stage& stage, const Reject& reject)
    : primary_(primary),
      matcher_(matcher),
      stage_(stage),
      reject_(reject),
      update_(update_statement(matcher, stage)),
      insert_(insert_statement(matcher, stage)) {
  for (const std::size_t column : matcher.key()) {
    key_ += (key_.empty() ? "" : ", ") + Stage::Column{column}.name();
  }
}

Merge::Counts Merge::run(const Options& options, const worker::Heartbeat& heartbeat) {
  fill_empty_keys();
  primary_.exec(fmt::format("analyze pg_temp.freshet_stage (position, {})", key_));
  drop_duplicates(options);
  // A constraint that waited for the commit could not be traced to its row.
  primary_.exec("set constraints all immediate");
  advance_sequences(Sequences::drawn_from);
  apply_all(heartbeat);
  if (counts_.inserted > 0) {
    advance_sequences(Sequences::all);
  }
  return counts_;
}

void Merge::fill_empty_keys() {
  for (const std::size_t index : matcher_.key()) {
    const pg::TableColumn& target = matcher_.table().columns[index];
    const auto staged = std::ranges::find(stage_.columns(), index, &Stage::Column::target);
    // A generated key stays null until its row is inserted, so that it can match no row that is there.
    if (has_default(target) && !generates_values(target) &&
        (staged == stage_.columns().end() || !staged->always_given)) {
      primary_.exec(fmt::format("update pg_temp.freshet_stage set {0} = {1} where {0} is null",
                                Stage::Column{index}.name(), target.default_sql));
    }
  }
}

void Merge::drop_duplicates(const Options& options) {
  if (primary_
          .exec(fmt::format(
              "select from pg_temp.freshet_stage where ({0}) is not null group by {0} having count(*) > 1 limit 1",
              key_))
          .empty()) {
    return;
  }
  const bool allowed = options.duplicates == "first" || options.duplicates == "last";
  const pg::Result dropped =
      primary_.exec(pg::fill(embedded::worker_import_load_drop_duplicates_sql,
                             {{"key", key_}, {"order", options.duplicates == "last" ? "desc" : "asc"}}),
                    {allowed ? 1 : 100'001});
  (allowed ? counts_.repeated : counts_.refused) = dropped[0].integer(3);
  if (allowed) {
    return;
  }
  if (dropped[0].integer(3) > dropped.size()) {
    throw LineError(dropped[0].integer(0),
                    "its key and over 100000 others come twice; use " + options.spelled("duplicates"));
  }
  for (const pg::Row row : dropped) {
    reject_(row.integer(0),
            fmt::format(R"(the key, {} = "{}", is also on line {}; to keep one, use {} or last)", matcher_.key_names(),
                        row.view(2), row.integer(1), options.spelled("duplicates", "first")));
  }
}

void Merge::apply_all(const worker::Heartbeat& heartbeat) {
  std::string first_problem;
  // Tried alone, a row may only be missing another row of the file that it refers to.
  std::map<std::int64_t, std::string> waiting;
  const auto apply_rows = [&](RowRange rows) {
    heartbeat();
    apply(rows);
  };
  const auto refused = [&](RowRange rows, const pg::Error& error) {
    if (first_problem.empty()) {
      first_problem = error.what();
      primary_.exec("create index on pg_temp.freshet_stage (position)");
    }
    if (rows.end - rows.begin > 1) {
      return;
    }
    if (error.sqlstate() == kForeignKeyViolation && error.what() != first_problem && waiting.size() < 100'000) {
      waiting[rows.begin] = error.what();
    } else {
      refuse(rows.begin, error.what());
    }
  };
  bisect(primary_, {0, stage_.positions()}, apply_rows, refused);
  for (std::size_t before = 0; before != waiting.size();) {
    before = waiting.size();
    for (const auto& entry : std::exchange(waiting, {})) {
      bisect(primary_, {entry.first, entry.first + 1}, apply_rows, refused);
    }
  }
  for (const auto& [position, problem] : waiting) {
    refuse(position, problem);
  }
}

void Merge::apply(RowRange rows) {
  const std::int64_t updated = update_.empty() ? 0 : primary_.exec(update_, {rows.begin, rows.end}).affected();
  counts_.inserted += primary_.exec(insert_, {rows.begin, rows.end}).affected();
  counts_.updated += updated;
}

void Merge::refuse(std::int64_t position, const std::string& problem) {
  const pg::Result row =
      primary_.exec("delete from pg_temp.freshet_stage where position = $1 returning line", {position});
  ++counts_.refused;
  reject_(row.empty() ? 0 : row[0].integer(0), problem);
}

void Merge::advance_sequences(Sequences which) {
  for (const Stage::Column& column : stage_.columns()) {
    const pg::TableColumn& target = matcher_.table().columns[column.target];
    if ((which == Sequences::all || !column.always_given) && !target.sequence.empty() &&
        target.type_name.starts_with("int")) {
      primary_.exec(pg::fill(embedded::worker_import_load_advance_sequence_sql, {{"column", column.name()}}),
                    {target.sequence});
    }
  }
}

}  // namespace freshet::importing
