// Each line of a case file indexes `titles` as documents 1, 2, ... and searches for `q`. The hits must include
// `finds`, exclude `never`, and begin with `first`.

#include <boost/json.hpp>
#include <filesystem>
#include <fstream>

#include "tests/searchnode/rewrite/shelf.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

namespace json = boost::json;

template <typename T>
T member_or(const json::object& object, std::string_view name, const T& fallback) {
  return object.contains(name) ? json::value_to<T>(object.at(name)) : fallback;
}

rewrite::TextRequest request_of(const json::object& test) {
  const json::object params = test.contains("params") ? test.at("params").as_object() : json::object();
  const auto is = [&](std::string_view name, std::string_view value) {
    return member_or<std::string>(params, name, "") == value;
  };
  return {.q = json::value_to<std::string>(test.at("q")),
          .match = is("match", "any") ? rewrite::WordMatch::any : rewrite::WordMatch::all,
          .typos = is("typos", "off")      ? rewrite::TypoMode::off
                   : is("typos", "always") ? rewrite::TypoMode::always
                                           : rewrite::TypoMode::fallback,
          .prefix = is("prefix", "true"),
          .operators = !is("operators", "false")};
}

void run_case(const json::object& test, std::uint32_t columns) {
  const Shelf shelf(json::value_to<std::vector<std::string>>(test.at("titles")),
                    {.columns = columns,
                     .language = member_or<std::string>(test, "language", "en"),
                     .synonyms = member_or<std::vector<std::vector<std::string>>>(test, "synonyms", {}),
                     .html = member_or(test, "html", false),
                     .infix = member_or(test, "infix", false)});
  const Ids hits = shelf.ranked(request_of(test));
  CAPTURE(columns, hits);
  for (const std::int64_t id : json::value_to<Ids>(test.at("finds"))) CHECK(std::ranges::count(hits, id) == 1);
  for (const std::int64_t id : json::value_to<Ids>(test.at("never"))) CHECK(std::ranges::count(hits, id) == 0);
  if (test.contains("first") && !hits.empty()) CHECK(hits.front() == test.at("first").as_int64());
}

TEST_CASE("text is found as marketplaces write it") {
  for (const char* name : {"basic_cases.jsonl", "cases.jsonl", "language_cases.jsonl", "precision_cases.jsonl"}) {
    std::ifstream file(std::filesystem::path("tests/searchnode/rewrite") / name);
    REQUIRE(file.is_open());
    for (std::string line; std::getline(file, line);) {
      INFO(line);
      for (const std::uint32_t columns : {1, 3}) run_case(json::parse(line).as_object(), columns);
    }
  }
}

}  // namespace
}  // namespace freshet::testing
