#include "worker/import/values/number_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/expression/token_stream.h"
#include "common/schema/decimal.h"
#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr int kMaxExponent = 400;
constexpr std::array<std::string_view, 5> kCurrencySigns = {"$", "€", "£", "¥", "₹"};

struct Number {
  bool negative = false;
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

[[noreturn]] void fail_as_no_number() {
  throw BadValue("is not a number");
}

int take_bounded_exponent(std::string_view& text) {
  const std::optional<int> exponent = take_exponent(text);
  if (!exponent || std::abs(*exponent) > kMaxExponent) fail_as_no_number();
  return *exponent;
}

/// One separator, with three digits after the last and, as in India, two or three between the others.
std::string ungrouped(std::string_view text) {
  const std::size_t first = text.find_first_of(".,' ");
  std::string digits(text.substr(0, first));
  if (first != kNowhere && (first == 0 || first > 3 || text[0] == '0')) {
    fail_as_no_number();
  }
  for (std::size_t at = first; at != kNowhere;) {
    const std::size_t next = text.find(text[first], at + 1);
    const std::string_view group = text.substr(at + 1, next - at - 1);
    if (group.size() != 3 && (group.size() != 2 || next == kNowhere)) {
      fail_as_no_number();
    }
    digits += group;
    at = next;
  }
  return digits;
}

void split_mantissa(std::string_view mantissa, char mark, Number& number) {
  const std::size_t at = mantissa.find(mark);
  number.whole = ungrouped(mantissa.substr(0, at));
  number.fraction = at == kNowhere ? "" : mantissa.substr(at + 1);
  if (!all_digits(number.whole) || !all_digits(number.fraction) || (number.whole.empty() && number.fraction.empty())) {
    fail_as_no_number();
  }
}

/// Without an exponent, and with no more decimals than the column keeps, unless PostgreSQL may round them.
std::string spell(const Number& number, std::optional<int> scale, const Options& options) {
  std::string digits = number.whole + number.fraction;
  std::ptrdiff_t point = std::ssize(number.whole) + number.exponent;
  if (point < 1) {
    digits.insert(0, 1 - point, '0');
    point = 1;
  }
  digits.resize(std::max(point, std::ssize(digits)), '0');
  if (scale) {
    const std::size_t kept = std::max<std::ptrdiff_t>(point + *scale, 0);
    if (digits.find_first_not_of('0', kept) != kNowhere && !options.round) {
      throw BadValue(
          fmt::format("has more than its column's {} decimals; to round it, use {}", *scale, options.spelled("round")));
    }
  }
  if (scale == 0) {
    // PostgreSQL's integers do not round.
    bool carry = std::ssize(digits) > point && digits[point] >= '5';
    digits.resize(point);
    for (auto digit = digits.rbegin(); carry && digit != digits.rend(); ++digit) {
      carry = *digit == '9';
      *digit = carry ? '0' : static_cast<char>(*digit + 1);
    }
    digits.insert(0, carry ? "1" : "");
  } else if (point < std::ssize(digits)) {
    digits.insert(point, ".");
  }
  return number.negative ? "-" + digits : digits;
}

bool is_nan_or_infinity(std::string_view text) {
  take_sign(text);
  return expression::same_word(text, "nan") || expression::same_word(text, "inf") ||
         expression::same_word(text, "infinity");
}

/// Refuses what stands before or after the digits of `text`, such as a currency's code or a unit.
void require_bare_number(std::string_view text, const Options& options) {
  constexpr std::string_view kOfNumbers = "0123456789.,' +-";
  if (text.find_first_of("0123456789") == kNowhere || text.starts_with('#')) {
    throw BadValue("is not a number; if it means null, use " + options.spelled("null"));
  }
  if (text.ends_with('-') || (text.starts_with('(') && text.ends_with(')'))) {
    throw BadValue("is how accounts write a negative number; put a minus sign in front");
  }
  const std::string_view before = text.substr(0, text.find_first_of(kOfNumbers));
  const std::string_view after = text.substr(text.find_last_of(kOfNumbers) + 1);
  if (!before.empty() || !after.empty()) {
    throw BadValue(
        fmt::format(R"(has "{:.20}" beside its number; take the currency or unit off, in the file or with {})",
                    after.empty() ? before : after, options.spelled("sql")));
  }
}

}  // namespace

std::string NumberReader::read(std::string_view text, const Target& target) {
  if (all_digits(text) && target.scale >= 0) {
    return std::string(text);
  }
  if (target.floating && is_nan_or_infinity(text)) {
    return std::string(text);
  }
  Number number{.negative = take_sign(text)};
  take_currency(text, target.column);
  number.negative = number.negative || take_sign(text);
  require_bare_number(text, options_);
  const bool scientific = text.find_first_of("eE") != kNowhere;
  number.exponent = take_bounded_exponent(text);
  if (text.find_first_not_of("0123456789.,' ") != kNowhere) {
    fail_as_no_number();
  }
  // Before an exponent, digits are never grouped.
  const std::size_t mark = text.find_last_of(".,");
  split_mantissa(text, scientific && mark != kNowhere ? text[mark] : decimal_mark(text, target), number);
  if (!target.floating && !number.fraction.empty() && number.exponent > std::ssize(number.fraction)) {
    throw BadValue(
        "may have lost digits in a spreadsheet; format its column as text or a plain number, and save again");
  }
  return spell(number, target.scale, options_);
}

std::string NumberReader::read_exact(std::string_view text, const Target& target) const {
  if (is_nan_or_infinity(text)) {
    return std::string(text);
  }
  Number number{.negative = take_sign(text)};
  number.exponent = take_bounded_exponent(text);
  split_mantissa(text, '.', number);
  return spell(number, target.scale, options_);
}

void NumberReader::take_currency(std::string_view& text, std::size_t column) {
  for (const std::string_view sign : kCurrencySigns) {
    if (text.starts_with(sign)) {
      text.remove_prefix(sign.size() + (text.substr(sign.size()).starts_with(' ') ? 1 : 0));
    } else if (text.ends_with(sign)) {
      text.remove_suffix(sign.size());
      text.remove_suffix(text.ends_with(' ') ? 1 : 0);
    } else {
      continue;
    }
    if (const std::string& first = currencies_.try_emplace(column, sign).first->second; first != sign) {
      throw BadValue(fmt::format("is in {}, but an earlier value in its column was in {}", sign, first));
    }
    return;
  }
}

char NumberReader::decimal_mark(std::string_view mantissa, const Target& target) {
  if (!options_.decimal.empty()) {
    return options_.decimal[0];
  }
  const std::size_t at = mantissa.find_last_of(".,");
  if (at == kNowhere || mantissa.find(mantissa[at]) != at) {
    return '\0';
  }
  const char mark = mantissa[at];
  const bool may_group = mantissa.size() - at == 4 && at >= 1 && at <= 3 && mantissa[0] != '0';
  const bool too_fine = target.scale && *target.scale < 3 && !options_.round;
  if (may_group && (mark == ',' || commas_likely_ || too_fine || target.scale == 0)) {
    fail_as_ambiguous(fmt::format(R"(is ambiguous: its "{}" may mark decimals or thousands)", mark));
  }
  if (may_group && doubtful_.empty()) {
    doubtful_ = mantissa;
  }
  if (mark == ',' && !doubtful_.empty()) {
    fail_as_ambiguous(fmt::format(R"(has a decimal comma, so the "." of an earlier {} may mark thousands)", doubtful_));
  }
  commas_likely_ = commas_likely_ || mark == ',';
  return mark;
}

void NumberReader::fail_as_ambiguous(std::string_view problem) const {
  throw AmbiguousValue(fmt::format("{}; name the decimal mark with {} or {}", problem, options_.spelled("decimal", "."),
                                   options_.spelled("decimal", ",")));
}

}  // namespace freshet::importing
