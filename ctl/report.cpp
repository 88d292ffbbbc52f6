#include "ctl/report.h"

#include <fmt/core.h>

#include <memory>

#include "common/config/config.h"
#include "common/json/json_value.h"
#include "common/json/json_writer.h"
#include "searchdb/analytics/store.h"

namespace freshet::ctl {
namespace {

struct ReportOptions {
  searchdb::ReportRequest request;
  bool as_json = false;
};

/// One row of a report. What is null reads as a dash.
struct ReportRow {
  const JsonValue& row;

  std::string text(std::string_view name) const { return row.find(name)->is_null() ? "-" : row.find(name)->text; }
  std::string fixed(std::string_view name, int digits, double factor = 1) const {
    return row.find(name)->is_null() ? "-" : fmt::format("{:.{}f}", std::stod(text(name)) * factor, digits);
  }
  /// Quoted, so that a shopper's text cannot pass for a line of ours or steer the terminal.
  std::string query() const {
    std::string quoted;
    JsonWriter(quoted).string(text("query"));
    return text("collection") + " " + quoted;
  }
};

void print_days(const JsonValue& days) {
  constexpr std::string_view kLine = "{:<10} {:>10} {:>10} {:>10} {:>9} {:>8} {:>8} {:>8}  {}\n";
  fmt::print(kLine, "day", "requests", "searches", "no result", "clicked %", "p50 ms", "p95 ms", "p99 ms",
             "collection");
  for (const JsonValue& item : days.items) {
    const ReportRow day{item};
    fmt::print(kLine, day.text("day"), day.text("requests"), day.text("searches"), day.text("no_results"),
               day.fixed("click_through", 1, 100), day.fixed("p50_ms", 2), day.fixed("p95_ms", 2),
               day.fixed("p99_ms", 2), day.text("collection"));
  }
}

void print_queries(const JsonValue& top, const JsonValue& without_results) {
  constexpr std::string_view kLine = "{:>10} {:>10} {:>9} {:>9}  {}\n";
  fmt::print("\nTop queries\n");
  fmt::print(kLine, "searches", "no result", "clicked %", "position", "query");
  for (const JsonValue& item : top.items) {
    const ReportRow query{item};
    fmt::print(kLine, query.text("searches"), query.text("no_results"), query.fixed("click_through", 1, 100),
               query.fixed("mean_position", 1), query.query());
  }
  fmt::print("\nQueries without a result{}\n", without_results.items.empty() ? ": none" : "");
  for (const JsonValue& item : without_results.items) {
    fmt::print("{:>10}  {}\n", ReportRow{item}.text("no_results"), ReportRow{item}.query());
  }
}

int print_report(const Config& config, const ReportOptions& options) {
  options.request.check();
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  const std::string json = searchdb::read_report(search, options.request);
  if (options.as_json) {
    fmt::print("{}\n", json);
    return 0;
  }
  const JsonValue report = parse_json(json);
  const bool is_empty = report.find("days")->items.empty();
  fmt::print("{} from {} until {}, in UTC\n", is_empty ? "No searches" : "Searches", report.find("from")->text,
             report.find("until")->text);
  if (is_empty) return 0;
  print_days(*report.find("days"));
  print_queries(*report.find("top_queries"), *report.find("queries_without_results"));
  return 0;
}

}  // namespace

void add_report_command(Command& root) {
  const auto options = std::make_shared<ReportOptions>();
  root.subcommand("report", "Show the top queries, those without a result, click-through and latency")
      .option("--collection", options->request.collection, "Only this collection")
      .option("--days", options->request.days, "How many days")
      .option("--until", options->request.until, "The last of them, such as 2026-12-24; by default today")
      .option("--limit", options->request.limit, "The most queries in each list")
      .flag("--json", options->as_json, "Print JSON")
      .action([&root, options] { return print_report(Config::load(root.config_path()), *options); });
}

}  // namespace freshet::ctl
