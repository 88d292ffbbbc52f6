// What text costs on one core, apart from executing the plan: analysis, planning, correcting and suggesting.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "bench/workload.h"
#include "common/runtime/command_line.h"
#include "searchnode/analysis/analyzer.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/index/column_index.h"
#include "searchnode/query/column_query.h"
#include "searchnode/rewrite/suggester.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::bench {
namespace {

using Texts = std::vector<std::string>;

/// Prints the processor time of `step`, which goes through the texts over and over for a second.
void time_each(std::string_view name, const Texts& texts, const auto& step) {
  constexpr std::size_t kStepsBetweenClocks = 200;
  const std::clock_t start = std::clock();
  std::size_t steps = 0;
  while (std::clock() - start < CLOCKS_PER_SEC) {
    for (std::size_t i = 0; i < kStepsBetweenClocks; ++i) step(texts[steps++ % texts.size()]);
  }
  const double micros = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{:<34}{:>10.2f} µs\n", name, micros / static_cast<double>(steps));
}

Texts sample_texts(const auto& make) {
  Texts texts(10'000);
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = make(i);
  return texts;
}

index::ReadView indexed_titles(const Workload& workload) {
  index::ColumnIndex index({.schema = Workload::schema()}, Column{0}, {.background = false});
  UpdateCodec codec;
  UpdateList puts;
  for (std::int64_t id = 1; id <= workload.size(); ++id) {
    puts.push_back(codec.encode(Workload::put(workload.listing(id))));
  }
  index.load(puts);
  index.finish_load({});
  index.settle();
  return index.read();
}

void time_analysis(const Workload& workload) {
  const Texts titles = sample_texts([&](std::int64_t i) { return workload.listing(1 + i % workload.size()).title; });
  const Texts accented = sample_texts([&](std::size_t i) { return titles[i] + " café"; });
  analysis::Analyzer analyzer;
  const auto analyze = [&](const std::string& title) { analyzer.analyze(title); };
  time_each("Analyse a title, ASCII", titles, analyze);
  time_each("Analyse a title with an accent", accented, analyze);
}

void time_planning(const Workload& workload) {
  const index::ReadView view = indexed_titles(workload);
  const Collection& collection = view.collection(0);
  const std::vector<FieldIndex> fields{collection.find_field("title").value_or(0)};
  const rewrite::Synonyms synonyms(collection);
  const ColumnQuery scope;
  const auto plan = [&](const std::string& q) {
    rewrite::TextPlanner planner(collection, synonyms, {.q = q, .fields = fields});
    while (const TermStatsRequest* stats_request = planner.stats_request())
      planner.accept(execute::collect_term_stats(*stats_request, view, scope));
    return planner.plan();
  };
  const auto suggest = [&](const std::string& q) {
    const rewrite::Suggester suggester({.q = q, .fields = fields});
    return suggester.suggestions(execute::collect_term_stats(suggester.stats_request(), view, scope), 10);
  };

  const Texts words = sample_texts([&](std::size_t i) { return workload.query(QueryKind::words, i).text; });
  const Texts prefixes = sample_texts([&](std::size_t i) { return workload.query(QueryKind::prefix, i).text; });
  time_each("Plan one or two known words", words, plan);
  time_each("Plan a prefix", sample_texts([&](std::size_t i) { return prefixes[i] + '*'; }), plan);
  time_each("Plan with a typo", sample_texts([&](std::size_t i) { return words[i] + 'q'; }), plan);
  time_each("Suggest for 2 to 5 letters", prefixes, suggest);
  time_each("Suggest for 1 letter", sample_texts([&](std::size_t i) { return prefixes[i].substr(0, 1); }), suggest);
}

}  // namespace

void add_text(Command& root) {
  const auto listings = std::make_shared<std::int64_t>(1'000'000);
  root.subcommand("text", "Times analysis, planning, correcting and suggesting")
      .option("--listings", *listings, "How many there are")
      .action([listings] {
        const Workload workload(*listings);
        time_analysis(workload);
        time_planning(workload);
        return 0;
      });
}

}  // namespace freshet::bench
