#include "worker/import/read/import_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/http/web_client.h"
#include "worker/import/read/input_file.h"
#include "worker/import/read/line_reader.h"
#include "worker/runtime/statement.h"

namespace freshet::importing {
namespace {

template <typename Value>
struct Option {
  const char* name;
  Value Options::* member;
  const char* help;
};

constexpr auto kTextOptions = std::to_array<Option<std::string>>({
    {"table", &Options::table, "The table to upsert into"},
    {"format", &Options::format, "csv, tsv, jsonl, lines or document; default: by the extension"},
    {"encoding", &Options::encoding, "The one that the file was saved in; default: UTF-8, or by the byte-order mark"},
    {"delimiter", &Options::delimiter, "One character, or tab; default: whichever gives the header"},
    {"quote", &Options::quote, "One character, or none"},
    {"list_separator", &Options::list_separator, "Between the elements of an array; default: a comma"},
    {"decimal", &Options::decimal, "The decimal mark: . or ,"},
    {"date_order", &Options::date_order, "dmy, mdy or ymd"},
    {"timezone", &Options::timezone, "For times without an offset"},
    {"duplicates", &Options::duplicates, "If a key comes twice: error, first or last"},
    {"bad_rows", &Options::bad_rows, "Set bad rows aside in this file, and import the others"},
    {"sql", &Options::sql, "Reshapes what was read, which is in the table \"input\""},
    {"sql_file", &Options::sql_file, "The same, from a file"},
});
constexpr auto kListOptions = std::to_array<Option<std::vector<std::string>>>({
    {"key", &Options::key, "A column that identifies a row; default: the primary key"},
    {"columns", &Options::columns, "The next column's name, for a file without a header"},
    {"null", &Options::null, "A text that means null"},
});
constexpr auto kFlags = std::to_array<Option<bool>>({
    {"round", &Options::round, "Round numbers that have more decimals than their column"},
    {"ragged", &Options::ragged, "Rows may differ in length"},
    {"verbatim", &Options::verbatim, "Keep spaces, line ends and accents as they are"},
    {"unwrap", &Options::unwrap, R"(Read ="0123" and '0123 as 0123)"},
    {"append", &Options::append, "The file has no key: add its rows, with the key's default"},
});

std::string dashed(std::string_view name) {
  std::string option = "--" + std::string(name);
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string format_by_extension(const std::string& from) {
  std::string extension = std::filesystem::path(http::is_web_url(from) ? http::redacted_url(from) : from).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return "jsonl";
  }
  if (extension == ".tsv" || extension == ".tab") {
    return "tsv";
  }
  return extension == ".xml" ? "document" : "csv";
}

void check_choices(const Options& options) {
  const auto one_of = [&](std::string_view name, const std::string& value, std::vector<std::string_view> choices) {
    if (!value.empty() && std::ranges::find(choices, value) == choices.end()) {
      throw UsageError(fmt::format(R"({} must be one of "{}", not "{}")", options.spelled(name),
                                   fmt::join(choices, R"(", ")"), value));
    }
  };
  one_of("format", options.format, {"csv", "tsv", "jsonl", "lines", "document"});
  one_of("decimal", options.decimal, {".", ","});
  one_of("date_order", options.date_order, {"dmy", "mdy", "ymd"});
  one_of("duplicates", options.duplicates, {"error", "first", "last"});
}

void check_combination(const Options& options) {
  const auto require = [&](bool holds, std::string_view name, std::string_view problem) {
    if (!holds) {
      throw UsageError(fmt::format("{} {}", options.spelled(name), problem));
    }
  };
  require(!options.table.empty() || !options.sql.empty(), "table", "is missing: name the table to import into");
  require(options.is_delimited() || options.format == "jsonl" || !options.sql.empty(), "sql",
          "is missing: a file of the format " + options.format + " has no columns until SQL gives it some");
  require(options.delimiter.size() <= 1 && options.delimiter != "\n", "delimiter",
          "must be one ASCII character, or tab");
  require(options.quote.size() <= 1 || options.quote == "none", "quote", "must be one ASCII character, or none");
  require(options.delimiter != (options.quote.empty() ? "\"" : options.quote), "delimiter",
          "must differ from the quote");
  require(options.bad_rows.empty() || options.format != "document", "bad_rows", "needs a format that has rows");
  require(options.skip >= -1, "skip", "must not be negative");
}

}  // namespace

std::string Options::spelled(std::string_view name, std::string_view value) const {
  if (value.empty()) {
    return on_command_line ? dashed(name) : fmt::format(R"(the option "{}")", name);
  }
  return on_command_line ? fmt::format("{} {}", dashed(name), value) : fmt::format(R"({} = "{}")", name, value);
}

void Options::settle() {
  check_choices(*this);
  if (!sql_file.empty()) {
    if (!sql.empty()) {
      throw UsageError(fmt::format("give either {} or {}", spelled("sql"), spelled("sql_file")));
    }
    const InputFile file(sql_file, [] {});
    sql = LineReader(file, Options{.on_command_line = on_command_line}).rest();
  }
  sql = worker::without_semicolon(std::move(sql));
  format = format.empty() ? format_by_extension(from) : format;
  delimiter = delimiter == "tab" || delimiter == "\\t" ? "\t" : delimiter;
  check_combination(*this);
}

void add_options(Command& command, Options& options) {
  options.on_command_line = true;
  for (const auto& option : kTextOptions) {
    command.option(dashed(option.name), options.*option.member, option.help);
  }
  for (const auto& option : kListOptions) {
    command.option(dashed(option.name), options.*option.member, option.help);
  }
  for (const auto& flag : kFlags) {
    command.flag(dashed(flag.name), options.*flag.member, flag.help);
  }
  command.option("--skip", options.skip, "The number of lines above the header; -1 looks for it");
}

void check_keys(const ConfigValue& table) {
  std::vector<std::string_view> keys = {"from", "skip", "map"};
  const auto name_of = [](const auto& option) { return option.name; };
  std::ranges::transform(kTextOptions, std::back_inserter(keys), name_of);
  std::ranges::transform(kListOptions, std::back_inserter(keys), name_of);
  std::ranges::transform(kFlags, std::back_inserter(keys), name_of);
  table.allow_only(keys);
  if (!table["from"]) {
    table["from"].fail("is missing; it must be a file or a URL");
  }
}

Options read_options(const ConfigValue& table, const std::filesystem::path& folder) {
  check_keys(table);
  Options options{.from = table["from"].string(), .skip = table["skip"].integer(0, INT64_MAX, -1)};
  for (const auto& option : kTextOptions) {
    options.*option.member = table[option.name].string("");
  }
  for (const auto& option : kListOptions) {
    options.*option.member = table[option.name].strings();
  }
  for (const auto& flag : kFlags) {
    options.*flag.member = table[flag.name].boolean(false);
  }
  for (const ConfigValue& entry : table["map"].members()) {
    options.map[entry.key()] = entry.string();
  }
  for (std::string* path : {&options.from, &options.sql_file, &options.bad_rows}) {
    if (!path->empty() && !http::is_web_url(*path)) {
      *path = folder / *path;
    }
  }
  worker::blame(table, [&] { options.settle(); });
  return options;
}

}  // namespace freshet::importing
