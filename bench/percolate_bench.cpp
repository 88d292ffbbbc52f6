// Matching saved searches on one core, with no database. alerts_bench.py makes the files.

#include <fmt/core.h>

#include <fstream>

#include "common/json/json_value.h"
#include "common/json/json_writer.h"
#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "searchnode/percolate/percolator.h"

namespace freshet::bench {
namespace {

struct PercolateOptions {
  std::string searches;
  std::string documents;
};

/// Each line of the file is an array of a text, and a price or null.
void for_each_priced_text(const std::string& path, const auto& visit) {
  std::ifstream file(path);
  if (!file) throw UsageError("cannot read " + path + "; run `scripts/bench alerts`, which makes it");
  for (std::string line; std::getline(file, line);) {
    const JsonValue row = parse_json(line);
    visit(row.items.at(0).text, row.items.at(1).is_null() ? "" : row.items.at(1).text);
  }
}

int run_percolate(const PercolateOptions& options) {
  const Collection items{
      .name = "items",
      .key = {KeyType::integer},
      .fields = {{.name = "price", .type = FieldType::integer}, {.name = "title", .language = "en"}}};
  percolate::Percolator percolator({{items}}, items.name, {});
  std::vector<Update> documents;
  for_each_priced_text(options.documents, [&](const std::string& title, const std::string& price) {
    documents.push_back(
        {.key = integer_key(std::ssize(documents)), .values = {{0, std::int64_t{std::stoll(price)}}, {1, title}}});
    percolator.observe(documents.back());
  });
  const auto seconds_since = [](TimePoint start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const TimePoint loading = Clock::now();
  for_each_priced_text(options.searches, [&](const std::string& words, const std::string& limit) {
    std::string q;
    JsonWriter(q).string(words);
    percolator.add({.q = q, .filter = limit.empty() ? "" : "\"price <= " + limit + '"'});
  });
  const double load_seconds = seconds_since(loading);

  std::vector<std::vector<percolate::Percolator::Id>> matches;
  matches.reserve(documents.size());
  const TimePoint matching = Clock::now();
  for (const Update& document : documents) matches.push_back(percolator.entered(nullptr, document, wall_now()));
  const double match_seconds = seconds_since(matching);

  std::string lists;
  JsonWriter json(lists);
  json.begin_array();
  for (const auto& ids : matches) {
    json.begin_array();
    for (const auto id : ids) json.integer(id);
    json.end_array();
  }
  json.end_array();
  fmt::print(R"({{"load_s": {}, "match_s": {}, "candidates": {}, "matches": {}}})", load_seconds, match_seconds,
             percolator.candidates(), lists);
  return 0;
}

}  // namespace

void add_percolate(Command& root) {
  const auto options = std::make_shared<PercolateOptions>();
  root.subcommand("percolate", "Matches documents against saved searches, and prints the matches as JSON")
      .option("--searches", options->searches, "JSON Lines: words, and a price limit or null")
      .option("--documents", options->documents, "JSON Lines: a title and a price")
      .action([options] { return run_percolate(*options); });
}

}  // namespace freshet::bench
