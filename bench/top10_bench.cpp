// One column's index alone, on one thread: from a query's text to its ten best keys. It prints one JSON object.

#include <fmt/core.h>

#include <fstream>
#include <memory>

#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/search.h"
#include "searchnode/index/column_index.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::bench {
namespace {

struct Top10Options {
  std::string titles;
  std::string queries;
  double seconds = 5;
};

struct Timing {
  double micros = 0;
  double mean_result = 0;
};

std::vector<std::string> read_lines(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (lines.empty()) throw UsageError("there are no lines in " + path);
  return lines;
}

index::ReadView index_titles(const std::vector<std::string>& titles) {
  const Collection collection{.name = "products",
                              .key = {KeyType::integer},
                              .fields = {{.name = "title", .type = FieldType::text, .language = "en"}}};
  index::ColumnIndex index({.schema = {{collection}}}, Column{0}, {.background = false});
  UpdateCodec codec;
  UpdateList puts;
  for (const std::string& title : titles) {
    puts.push_back(codec.encode({.key = integer_key(std::ssize(puts)), .values = {{0, title}}}));
  }
  index.load(puts);
  index.finish_load({});
  index.settle();
  return index.read();
}

/// Makes whole passes over the queries, of which the first is not timed.
Timing time_passes(const std::vector<std::string>& queries, double seconds, const auto& search) {
  const auto pass = [&] {
    std::uint64_t sum = 0;
    for (const std::string& text : queries) sum += search(text);
    return static_cast<double>(sum) / static_cast<double>(queries.size());
  };
  const double mean_result = pass();
  const TimePoint start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  std::size_t asked = 0;
  for (; asked == 0 || elapsed() < seconds; asked += queries.size()) pass();
  return {1e6 * elapsed() / static_cast<double>(asked), mean_result};
}

int measure_top10(const Top10Options& options) {
  const index::ReadView view = index_titles(read_lines(options.titles));
  const std::vector<std::string> queries = read_lines(options.queries);
  const Collection& collection = view.collection(0);
  const rewrite::Synonyms synonyms(collection);
  const auto search = [&](const std::string& text, bool count) {
    rewrite::TextPlanner planner(collection, synonyms, {.q = text, .fields = {0}, .typos = rewrite::TypoMode::off});
    while (const TermStatsRequest* request = planner.stats_request()) {
      planner.accept(execute::collect_term_stats(*request, view, {}));
    }
    return execute::search(view, {.text = planner.plan(), .count = count});
  };
  const Timing top = time_passes(queries, options.seconds, [&](auto& text) { return search(text, false).hits.size(); });
  const Timing count = time_passes(queries, options.seconds, [&](auto& text) { return search(text, true).total; });
  fmt::print("{{\"top_us\": {}, \"hits\": {}, \"count_us\": {}, \"matches\": {}}}\n", top.micros, top.mean_result,
             count.micros, count.mean_result);
  return 0;
}

}  // namespace

void add_top10(Command& root) {
  const auto options = std::make_shared<Top10Options>();
  root.subcommand("top10", "Times the ten best hits in one column's index, alone, without and with their count")
      .option("TITLES", options->titles, "A file with one on each line", Command::Need::required)
      .option("QUERIES", options->queries, "Likewise", Command::Need::required)
      .option("SECONDS", options->seconds, "How long to time each of the two")
      .action([options] { return measure_top10(*options); });
}

}  // namespace freshet::bench
