#include "worker/jobs/cron_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <span>
#include <sstream>
#include <vector>

#include "common/runtime/error.h"

namespace freshet::jobs {
namespace {

struct FieldKind {
  std::string_view name;
  int min;
  int max;
  std::span<const std::string_view> names = {};  ///< of the values from `min` on
};

constexpr auto kDayNames =
    std::to_array<std::string_view>({"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"});
constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr FieldKind kWeekday = {"day of week", 0, 7, kDayNames};
constexpr FieldKind kMonth = {"month", 1, 12, kMonthNames};
/// A step beyond the end of its range, as in `*/60`, gives the first value alone.
constexpr FieldKind kStep = {"step", 1, 9999};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kShorthands = {{{"@hourly", "0 * * * *"},
                                                                                       {"@daily", "0 0 * * *"},
                                                                                       {"@midnight", "0 0 * * *"},
                                                                                       {"@weekly", "0 0 * * 0"},
                                                                                       {"@monthly", "0 0 1 * *"},
                                                                                       {"@yearly", "0 0 1 1 *"},
                                                                                       {"@annually", "0 0 1 1 *"}}};

int read_value(std::string_view text, const FieldKind& kind) {
  const auto named = std::ranges::find_if(kind.names, [&](std::string_view name) { return name.starts_with(text); });
  if (text.size() >= 3 && named != kind.names.end()) {
    return kind.min + static_cast<int>(named - kind.names.begin());
  }
  int value = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < kind.min || value > kind.max) {
    throw UsageError(fmt::format(R"(the {} must be from {} to {}, not "{}")", kind.name, kind.min, kind.max, text));
  }
  return value;
}

/// `*`, `5` or `1-5`, with or without a step.
void add_range(std::string_view text, const FieldKind& kind, CronFields::Set& set) {
  const std::size_t slash = text.find('/');
  const bool stepped = slash != std::string_view::npos;
  const int step = stepped ? read_value(text.substr(slash + 1), kStep) : 1;
  const std::string_view range = text.substr(0, slash);
  int first = kind.min;
  int last = kind.max;
  if (range != "*") {
    const std::size_t dash = range.find('-');
    first = read_value(range.substr(0, dash), kind);
    if (dash != std::string_view::npos) {
      last = read_value(range.substr(dash + 1), kind);
    } else if (!stepped) {
      last = first;
    }
  }
  if (kind.name == kWeekday.name && last == 0 && first > 0) {
    last = 7;
  }
  if (first > last) {
    throw UsageError(fmt::format(R"(the range "{}" runs backwards; write it as two)", range));
  }
  for (int value = first; value <= last; value += step) {
    set.set(value);
  }
}

CronFields::Set read_field(std::string_view text, const FieldKind& kind) {
  CronFields::Set set;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    add_range(text.substr(start, end - start), kind, set);
    start = end + 1;
  }
  return set;
}

}  // namespace

CronFields CronFields::parse(std::string_view expression) {
  std::string lower(expression);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  std::istringstream stream(lower);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  for (const auto& [shorthand, meaning] : kShorthands) {
    if (words.size() == 1 && words[0] == shorthand) {
      return parse(meaning);
    }
  }
  if (words.size() != 5) {
    throw UsageError(
        fmt::format(R"("{}" is not five fields: minute, hour, day of month, month, day of week)", expression));
  }
  CronFields fields{.minutes = read_field(words[0], {"minute", 0, 59}),
                    .hours = read_field(words[1], {"hour", 0, 23}),
                    .days = read_field(words[2], {"day of month", 1, 31}),
                    .months = read_field(words[3], kMonth),
                    .weekdays = read_field(words[4], kWeekday),
                    .either_day = !words[2].starts_with('*') && !words[4].starts_with('*')};
  fields.weekdays[0] = fields.weekdays[0] || fields.weekdays[7];
  return fields;
}

}  // namespace freshet::jobs
