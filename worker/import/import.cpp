#include "worker/import/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "worker/import/load/merge.h"
#include "worker/import/load/reshaping.h"
#include "worker/import/read/bad_rows.h"
#include "worker/import/read/csv_source.h"
#include "worker/import/read/json_source.h"

namespace freshet::importing {
namespace {

constexpr std::int64_t kRowsPerCheckpoint = 1024;

/// The steps of one import, within its transaction:
///
///   file -> RecordSource [-> InputTable -> the user's query -> QuerySource] -> Stage -> Merge -> table
class Import {
 public:
  Import(pg::Connection& primary, const InputFile& file, const Options& options, const Hooks& hooks)
      : primary_(primary), file_(file), options_(options), hooks_(hooks), bad_rows_(options) {}

  Report run() {
    set_up_session();
    if (!options_.table.empty()) {
      matcher_.emplace(pg::find_table(primary_, options_.table), options_);
      require_unique_key(primary_, *matcher_);
    }
    if (options_.is_delimited()) {
      layout_ = find_layout(file_, options_, options_.sql.empty() ? &*matcher_ : nullptr);
      if (layout_->rows_above > 0) {
        report_.notes.push_back(
            fmt::format("the header is line {}; what stands above it was skipped", layout_->header.line));
      }
    }
    if (!options_.sql.empty()) {
      reshape();
    } else if (layout_) {
      upsert(*open_rows());
    } else {
      JsonSource source(file_, options_);
      upsert(source);
    }
    if (!options_.bad_rows.empty()) {
      bad_rows_.write(*open_rows(), layout_ ? layout_->dialect.delimiter : ',', hooks_.heartbeat);
      report_.bad = bad_rows_.count();
    }
    return report_;
  }

 private:
  void set_up_session() {
    primary_.script("set local datestyle = iso; set local extra_float_digits = 3; set local jit = off");
    if (!options_.timezone.empty() &&
        // PostgreSQL would take `+02` or `UTC+2` too, as two hours west.
        primary_
            .exec("select set_config('timezone', name, true) from pg_timezone_names where lower(name) = lower($1)",
                  {options_.timezone})
            .empty()) {
      throw UsageError(fmt::format(R"(there is no time zone "{}"; name one like Europe/Berlin)", options_.timezone));
    }
  }

  /// The file's rows, with a line of JSON still in one piece.
  std::unique_ptr<RecordSource> open_rows() const {
    if (layout_) {
      return std::make_unique<CsvSource>(file_, options_, *layout_);
    }
    return std::make_unique<TextSource>(file_, options_);
  }

  template <typename Take>
  std::int64_t drain(RecordSource& source, Take take) const {
    std::int64_t rows = 0;
    for (Record record; source.next(record);) {
      take(record);
      if (++rows % kRowsPerCheckpoint == 0) {
        hooks_.heartbeat();
        hooks_.progress(rows,
                        std::min(0.99, static_cast<double>(source.bytes_read()) / static_cast<double>(file_.size())));
      }
    }
    return rows;
  }

  void reshape() {
    const std::unique_ptr<RecordSource> rows = open_rows();
    InputTable input(primary_, *rows, options_, reject_);
    drain(*rows, [&](const Record& record) { input.add(record); });
    const std::int64_t read = input.finish();
    try {
      if (matcher_) {
        QuerySource result(primary_, options_.sql);
        if (!result.has_lines() && !options_.bad_rows.empty()) {
          throw UsageError(fmt::format("with {}, the query must select _line too", options_.spelled("bad_rows")));
        }
        upsert(result);
      } else {
        primary_.script(options_.sql);
      }
    } catch (const pg::Error& error) {
      if (error.sqlstate() != "42703") {
        throw;
      }
      throw std::runtime_error(fmt::format("{}; the columns of input are {:.2000}", error.what(), input.column_list()));
    }
    report_.read = read;
  }

  void upsert(RecordSource& source) {
    ValueReader values(matcher_->table(), options_, layout_ && layout_->dialect.delimiter == ';');
    Stage stage(primary_, *matcher_, options_, values, reject_);
    stage.learn_names(source);
    report_.read = drain(source, [&](const Record& record) {
      stage.learn_names(source);
      stage.add(record);
    });
    const std::int64_t staged = stage.finish();
    hooks_.progress(report_.read, 1);
    note_ignored(stage.ignored());
    std::ranges::copy(values.notes(), std::back_inserter(report_.notes));
    if (const std::int64_t keyless = stage.keyless_rows(); keyless > 0) {
      report_.notes.push_back(fmt::format(
          "{} row{} without a key got a new one, and another import would add {} again; to match rows by another "
          "column, use {}",
          keyless, keyless == 1 ? "" : "s", keyless == 1 ? "it" : "them", options_.spelled("key")));
    }
    if (values.met_local_time()) {
      report_.notes.push_back(
          fmt::format("times without an offset were taken to be in {}", primary_.exec("show timezone")[0].view(0)));
    }
    const Merge::Counts counts = staged == 0 ? Merge::Counts() : merge(stage);
    if (counts.repeated > 0) {
      report_.notes.push_back(fmt::format("{} rows were left out for a repeated key", counts.repeated));
    }
    report_.table = options_.table;
    report_.inserted = counts.inserted;
    report_.updated = counts.updated;
    report_.unchanged = staged - counts.inserted - counts.updated - counts.repeated - counts.refused;
  }

  Merge::Counts merge(const Stage& stage) {
    try {
      return Merge(primary_, *matcher_, stage, reject_).run(options_, hooks_.heartbeat);
    } catch (const LineError& error) {
      // A required column is often missing because its header was not recognised.
      throw std::runtime_error(
          fmt::format("{}{}{}", error.what(), report_.notes.empty() ? "" : "; ", fmt::join(report_.notes, "; ")));
    }
  }

  void note_ignored(const std::vector<std::string>& headers) {
    std::vector<std::string_view> columns;
    for (const pg::TableColumn& column : matcher_->table().columns) {
      columns.push_back(column.name);
    }
    std::vector<std::string> plain;
    for (const std::string& header : headers) {
      if (header == "_line" || options_.map.contains(header)) {
        continue;
      }
      const std::string name = snake_case(header);
      const std::string hint = std::ranges::count(columns, name) > 0 ? "" : did_you_mean(name, columns);
      if (hint.empty()) {
        plain.push_back(header.empty() ? "an unnamed one" : fmt::format(R"("{}")", header));
      } else {
        report_.notes.push_back(fmt::format(R"(ignored the column "{}"{})", header, hint));
      }
    }
    if (!plain.empty()) {
      report_.notes.push_back(
          fmt::format("ignored the column{} {}", plain.size() > 1 ? "s" : "", fmt::join(plain, ", ")));
    }
  }

  pg::Connection& primary_;
  const InputFile& file_;
  const Options& options_;
  const Hooks& hooks_;
  BadRows bad_rows_;
  const Reject reject_ = [this](std::int64_t line, const std::string& problem) { bad_rows_.add(line, problem); };
  std::optional<ColumnMatcher> matcher_;
  std::optional<CsvLayout> layout_;
  Report report_;
};

}  // namespace

Report run(pg::Connection& primary, const Options& options, const Hooks& hooks) {
  const InputFile file(options.from, hooks.heartbeat);
  pg::Transaction transaction(primary, "begin isolation level read committed");
  Report report = Import(primary, file, options, hooks).run();
  hooks.before_commit(report);
  transaction.commit();
  return report;
}

}  // namespace freshet::importing
