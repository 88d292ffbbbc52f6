#include "worker/jobs/cron_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <sstream>
#include <vector>

#include "common/runtime/error.h"

namespace freshet::jobs {
namespace {

struct FieldKind {
  std::string_view name;
  int min;
  int max;
  std::string_view words = {};  ///< three letters and a space for each value from `min` on
};

constexpr FieldKind kWeekday = {"day of week", 0, 7, "sun mon tue wed thu fri sat "};
constexpr FieldKind kMonth = {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec "};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kShorthands = {{{"@hourly", "0 * * * *"},
                                                                                       {"@daily", "0 0 * * *"},
                                                                                       {"@midnight", "0 0 * * *"},
                                                                                       {"@weekly", "0 0 * * 0"},
                                                                                       {"@monthly", "0 0 1 * *"},
                                                                                       {"@yearly", "0 0 1 1 *"},
                                                                                       {"@annually", "0 0 1 1 *"}}};

int read_value(std::string_view text, const FieldKind& kind) {
  if (const std::size_t at = kind.words.find(text); text.size() == 3 && at != std::string_view::npos) {
    return kind.min + static_cast<int>(at / 4);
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
  const int step = stepped ? read_value(text.substr(slash + 1), {"step", 1, kind.max}) : 1;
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
