#include "common/schema/decimal.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace freshet {

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

bool take_sign(std::string_view& text) {
  const bool minus = text.starts_with('-');
  if (minus || text.starts_with('+')) text.remove_prefix(1);
  return minus;
}

std::optional<int> take_exponent(std::string_view& text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark == std::string_view::npos) return 0;
  std::string_view digits = text.substr(mark + 1);
  text = text.substr(0, mark);
  const bool minus = take_sign(digits);
  if (digits.empty() || digits.size() > 4 || !all_digits(digits)) return std::nullopt;
  int exponent = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
  return minus ? -exponent : exponent;
}

std::optional<ScaledDecimal> parse_decimal(std::string_view text, int scale) {
  const bool minus = take_sign(text);
  const std::optional<int> exponent = take_exponent(text);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (!exponent || (whole.empty() && fraction.empty()) || !all_digits(whole) || !all_digits(fraction)) return {};

  const std::uint64_t limit = std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (minus ? 1 : 0);
  std::int64_t digits_to_keep = std::ssize(whole) + *exponent + scale;
  std::uint64_t units = 0;
  bool exact = true;
  const auto add_digit = [&](unsigned digit) {
    if (digits_to_keep-- <= 0) {
      exact = exact && digit == 0;
      return true;
    }
    if (units > (limit - digit) / 10) return false;
    units = units * 10 + digit;
    return true;
  };
  for (const std::string_view part : {whole, fraction}) {
    if (!std::ranges::all_of(part, [&](char c) { return add_digit(c - '0'); })) return std::nullopt;
  }
  while (digits_to_keep > 0) {
    if (!add_digit(0)) return std::nullopt;
  }
  if (minus && !exact && units++ == limit) return std::nullopt;
  return ScaledDecimal{static_cast<std::int64_t>(minus ? 0 - units : units), exact};
}

void append_decimal(std::string& out, std::int64_t units, int scale) {
  char buffer[20];
  const std::uint64_t magnitude = units < 0 ? 0 - static_cast<std::uint64_t>(units) : units;
  const std::string_view digits(buffer, std::to_chars(buffer, std::end(buffer), magnitude).ptr);
  const std::size_t after_point = std::min<std::size_t>(scale, digits.size());
  if (units < 0) out += '-';
  out += after_point < digits.size() ? digits.substr(0, digits.size() - after_point) : "0";
  if (scale == 0) return;
  out += '.';
  out.append(scale - after_point, '0');
  out += digits.substr(digits.size() - after_point);
}

}  // namespace freshet
