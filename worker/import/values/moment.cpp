#include "worker/import/values/moment.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {"monday", "tuesday",  "wednesday", "thursday",
                                                       "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 10> kFillers = {"t", "at", "of", "st", "nd", "rd", "th", "年", "月", "日"};

[[noreturn]] void fail_as_no_date() {
  throw BadValue("is not a date such as 2026-03-04 or 4 March 2026, with a time such as 14:30:00+01:00 or without");
}

struct Digits {
  int value = 0;
  std::size_t count = 0;
};

/// Takes pieces off the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  void skip(std::string_view characters) {
    while (take(characters) != '\0') {
    }
  }
  /// One of `characters`, or NUL.
  char take(std::string_view characters) {
    const char next = at_end() || std::ranges::find(characters, rest_[0]) == characters.end() ? '\0' : rest_[0];
    rest_.remove_prefix(next == '\0' ? 0 : 1);
    return next;
  }
  std::string_view digit_run() {
    return run([](unsigned char c) { return c >= '0' && c <= '9'; });
  }
  Digits digits() {
    const std::string_view text = digit_run();
    Digits digits{.count = text.size()};
    for (const char c : text.substr(0, 9)) {
      digits.value = digits.value * 10 + (c - '0');
    }
    return digits;
  }
  /// In lower case.
  std::string word() {
    std::string word(run([](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; }));
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
    return word;
  }

 private:
  template <typename Belongs>
  std::string_view run(Belongs belongs) {
    const std::string_view taken = rest_.substr(0, std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

/// From 1, or 0 if `word` abbreviates none.
int position_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

struct DateParts {
  std::array<Digits, 3> parts;
  int named_month = -1;  ///< its position
};

DateParts split_date(std::string_view text) {
  DateParts date;
  int count = 0;
  Scanner scanner(text);
  for (scanner.skip(" "); !scanner.at_end(); scanner.skip("-/., ")) {
    Digits part = scanner.digits();
    if (part.count == 0) {
      const std::string word = scanner.word();
      if (position_among(kWeekdays, word) != 0 || std::ranges::find(kFillers, word) != kFillers.end()) {
        continue;
      }
      part = {position_among(kMonths, word), 2};
      date.named_month = date.named_month < 0 && part.value != 0 ? count : 3;
    }
    if (count == 3 || date.named_month == 3) {
      fail_as_no_date();
    }
    date.parts.at(count++) = part;
  }
  const auto [number, length] = date.parts[0];
  if (count == 1 && length == 8 && number / 10000 >= 1900 && number / 100 % 100 <= 12) {
    return {{{{number / 10000, 4}, {number / 100 % 100, 2}, {number % 100, 2}}}};
  }
  if (length == 5 && count <= 2) {
    throw BadValue("looks like a spreadsheet's number for a date; format its column as dates, and save again");
  }
  if (count != 3) {
    fail_as_no_date();
  }
  return date;
}

std::string_view order_of(const DateParts& date, const Options& options) {
  const auto& [first, second, third] = date.parts;
  if (first.count == 4) {
    return "ymd";
  }
  if (date.named_month == 0) {
    return "mdy";
  }
  const bool year_last = third.count == 4;
  if (date.named_month == 1 && (year_last || !options.date_order.empty())) {
    return !year_last && options.date_order == "ymd" ? "ymd" : "dmy";
  }
  if (!options.date_order.empty()) {
    return options.date_order;
  }
  if (year_last && (first.value > 12 || second.value > 12 || first.value == second.value)) {
    return second.value > 12 ? "mdy" : "dmy";
  }
  throw AmbiguousValue(fmt::format("is ambiguous; name the order of day, month and year with {}, mdy or ymd",
                                   options.spelled("date_order", "dmy")));
}

void read_date(std::string_view text, const Options& options, Moment& moment) {
  const DateParts date = split_date(text);
  const std::string_view order = order_of(date, options);
  const Digits year = date.parts.at(order.find('y'));
  moment.month = date.parts.at(order.find('m')).value;
  moment.day = date.parts.at(order.find('d')).value;
  if (year.count == 2 && options.date_order.empty()) {
    throw AmbiguousValue(fmt::format("has a year of two digits; {} takes it for one from 1970 to 2069",
                                     options.spelled("date_order", order)));
  }
  moment.year = year.count == 2 ? year.value + (year.value < 70 ? 2000 : 1900) : year.value;
  if ((year.count != 2 && year.count != 4) || date.named_month == 2) {
    fail_as_no_date();
  }
  const std::chrono::year_month_day day(std::chrono::year(moment.year), std::chrono::month(std::min(moment.month, 13)),
                                        std::chrono::day(std::min(moment.day, 32)));
  if (!day.ok()) {
    throw BadValue(fmt::format("is no day of the calendar, read as {}", order));
  }
}

void read_offset(Scanner& scanner, Moment& moment) {
  const char sign = scanner.take("+-");
  if (sign == '\0') {
    return;
  }
  const Digits hours = scanner.digits();
  const int minutes = scanner.take(":") != '\0' ? scanner.digits().value : 0;
  if (hours.count == 0 || hours.count == 3 || hours.count > 4) {
    fail_as_no_date();
  }
  const bool joined = hours.count == 4;
  moment.offset = fmt::format(FMT_COMPILE("{}{:02}:{:02}"), sign, joined ? hours.value / 100 : hours.value,
                              joined ? hours.value % 100 : minutes);
}

void read_time(std::string_view text, Moment& moment) {
  Scanner scanner(text);
  const auto two_digits = [&] {
    const Digits digits = scanner.digits();
    if (digits.count == 0 || digits.count > 2) {
      fail_as_no_date();
    }
    return digits.value;
  };
  moment.hour = two_digits();
  scanner.take(":");
  moment.minute = two_digits();
  if (scanner.take(":") != '\0') {
    moment.second = two_digits();
    moment.fraction = scanner.take(".,") != '\0' ? scanner.digit_run() : "";
  }
  scanner.skip(" ");
  std::string word = scanner.word();
  if ((word == "am" || word == "pm") && moment.hour >= 1 && moment.hour <= 12) {
    moment.hour = moment.hour % 12 + (word == "pm" ? 12 : 0);
    scanner.skip(" ");
    word = scanner.word();
  }
  if (word == "z" || word == "utc" || word == "gmt") {
    moment.offset = "+00:00";
  } else if (word.size() > 2) {
    throw BadValue("names a time zone, and such names can mean several; write an offset such as +01:00");
  } else if (!word.empty()) {
    fail_as_no_date();
  }
  read_offset(scanner, moment);
  if (!scanner.at_end()) {
    fail_as_no_date();
  }
}

}  // namespace

Moment Moment::read(std::string_view text, const Options& options) {
  Moment moment;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::size_t start = text.substr(0, colon).find_last_not_of("0123456789") + 1;
    if (start == 0 || text[start - 1] == '+' || text[start - 1] == '-') {
      fail_as_no_date();
    }
    read_time(text.substr(start), moment);
    text = text.substr(0, start);
  }
  read_date(text, options, moment);
  return moment;
}

std::string Moment::iso() const {
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}{}{}"), year, month, day, hour, minute, second,
                     fraction.empty() ? "" : ".", fraction, offset);
}

}  // namespace freshet::importing
