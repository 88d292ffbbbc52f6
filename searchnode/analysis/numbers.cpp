#include "searchnode/analysis/numbers.h"

#include <algorithm>
#include <iterator>

namespace freshet::analysis {
namespace {

constexpr std::size_t kShortestSerialNumber = 5;
constexpr std::size_t kShortestModelNumber = 4;
constexpr std::size_t kShortestPaddedNumber = 4;
/// With its point. A longer decimal may be two groups of a code.
constexpr std::size_t kLongestPlainDecimal = 6;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_decimal(std::string_view term) {
  return std::ranges::count(term, '.') == 1;
}

}  // namespace

bool is_digits(std::string_view term) {
  return std::ranges::all_of(term, is_digit);
}

bool may_be_thousands(std::string_view term) {
  const std::size_t dot = term.find('.');
  return dot <= 3 && dot + 4 == term.size() && term.front() != '0' && is_decimal(term);
}

std::string_view without_padding(std::string_view term) {
  if (term.front() == '0' && is_digits(term)) {
    const std::string_view bare = term.substr(std::min(term.find_first_not_of('0'), term.size()));
    return bare.size() > 1 || (!bare.empty() && term.size() >= kShortestPaddedNumber) ? bare : term;
  }
  if (term.back() != '0' || !is_decimal(term) || may_be_thousands(term)) return term;
  const std::size_t last = term.find_last_not_of('0');
  return term.substr(0, term[last] == '.' ? last : last + 1);
}

bool is_serial_number(std::string_view term, bool after_letters) {
  return term.size() >= (after_letters ? kShortestModelNumber : kShortestSerialNumber) && is_digits(term);
}

bool is_digit_group(std::string_view term) {
  if (!std::ranges::all_of(term, [](char c) { return is_digit(c) || c == '.'; })) return false;
  // 0.125, 2.5 and 1000.00 are amounts.
  return !is_decimal(term) || (!term.starts_with("0.") && term.size() > kLongestPlainDecimal && !term.ends_with(".00"));
}

bool may_link_numbers(std::string_view word, std::string_view next) {
  return word == "in" ? next == "1" : is_digits(next);
}

bool means_fluid(std::string_view word) {
  return word == "fl" || word == "fluid";
}

void append_bare(std::string_view term, std::string& out) {
  std::ranges::copy_if(term, std::back_inserter(out), [](char c) { return c != '.' && c != '/'; });
}

}  // namespace freshet::analysis
