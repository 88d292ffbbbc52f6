// One column's index alone, on one thread: from a query's text to its ten best keys.
//
// Each line of input names a task, `top` or `count`, a plan, `stems` or `full`, and a range of the queries. It is
// answered with the microseconds that they took, and their number of hits or matches.

#include <fstream>
#include <iostream>
#include <memory>

#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "searchnode/analysis/analyzer.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/search.h"
#include "searchnode/index/column_index.h"
#include "searchnode/rewrite/ranking.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::bench {
namespace {

struct Top10Options {
  std::string titles;
  std::string queries;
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
  // In one segment, as tantivy's.
  index::ColumnIndex index({.schema = {{collection}}}, Column{0}, {.background = false, .merge_bytes = 1 << 30});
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

/// What tantivy is asked: every word in any form of its stem, ranked by BM25.
TextPlan plan_stems(const index::ReadView& view, const std::string& text) {
  TermStatsRequest request{.fields = {0}};
  for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(text)) {
    if (!token.overlay) request.lookups.push_back({TermLookup::Kind::forms, std::string(token.term)});
  }
  TermStats stats = execute::collect_term_stats(request, view, {});
  TextPlan plan{.fields = rewrite::field_scoring(request.fields, stats)};
  auto form = stats.found_terms.begin();
  for (std::uint32_t word = 0; word < request.lookups.size(); ++word) {
    TextPlan::Alternative& any_form = plan.clauses.emplace_back().alternatives.emplace_back();
    std::vector<std::string>& terms = any_form.slots.emplace_back().terms;
    std::uint64_t documents = 0;
    for (; form != stats.found_terms.end() && form->lookup == word; ++form) {
      documents += form->documents;
      terms.push_back(std::move(form->text));
    }
    any_form.weight = static_cast<float>(rewrite::idf(documents, stats.documents));
  }
  if (plan.clauses.empty()) plan.clauses.emplace_back();  // A text without words finds nothing.
  return plan;
}

/// What a node makes of the text, but for typos.
TextPlan plan_fully(const index::ReadView& view, const std::string& text) {
  const Collection& collection = view.collection(0);
  const rewrite::Synonyms synonyms(collection);
  rewrite::TextPlanner planner(collection, synonyms, {.q = text, .fields = {0}, .typos = rewrite::TypoMode::off});
  while (const TermStatsRequest* request = planner.stats_request()) {
    planner.accept(execute::collect_term_stats(*request, view, {}));
  }
  return planner.plan();
}

int measure_top10(const Top10Options& options) {
  const index::ReadView view = index_titles(read_lines(options.titles));
  const std::vector<std::string> queries = read_lines(options.queries);
  std::string task;
  std::string kind;
  for (std::size_t from = 0, to = 0; std::cin >> task >> kind >> from >> to;) {
    const bool count = task == "count";
    const auto plan = kind == "full" ? plan_fully : plan_stems;
    std::uint64_t sum = 0;
    const TimePoint start = Clock::now();
    for (std::size_t i = from; i < to; ++i) {
      const ColumnResult result = execute::search(view, {.text = plan(view, queries.at(i)), .count = count});
      sum += count ? result.total : result.hits.size();
    }
    std::cout << (Clock::now() - start) / std::chrono::microseconds(1) << ' ' << sum << '\n' << std::flush;
  }
  return 0;
}

}  // namespace

void add_top10(Command& root) {
  const auto options = std::make_shared<Top10Options>();
  root.subcommand("top10", "Times the ten best hits in one column's index, alone, without and with their count")
      .option("TITLES", options->titles, "A file with one on each line", Command::Need::required)
      .option("QUERIES", options->queries, "Likewise", Command::Need::required)
      .action([options] { return measure_top10(*options); });
}

}  // namespace freshet::bench
