#include "searchnode/analysis/quantities.h"

#include <unicode/numberformatter.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <vector>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/analysis/numbers.h"

namespace freshet::analysis {
namespace {

/// Longer numbers are codes.
constexpr std::size_t kLongestAmount = 9;

// Metric and imperial amounts are never equal, so each system has bases of its own.
// clang-format off
constexpr auto kMeasures = std::to_array<Measure>({
    {"inch", "in", 1, "ins"}, {"foot", "in", 12}, {"degree", "deg"}, {"yard", "yd", 1, "yds"}, {"mile", "mi"},
    {"millimeter", "mm"}, {"centimeter", "mm", 10, "cms"}, {"meter", "mm", 1e3, "mtr"}, {"kilometer", "mm", 1e6},
    {"milliliter", "ml"}, {"centiliter", "ml", 10}, {"deciliter", "ml", 100}, {"liter", "ml", 1e3, "lt ltr"},
    {"", "cc", 1, "cc ccm"}, {"pint", "pt"}, {"quart", "qt", 1, "qts"}, {"gallon", "qt", 4, "gals"},
    {"milligram", "g", 1e-3}, {"gram", "g", 1, "gr гр"}, {"kilogram", "g", 1e3, "kgs kilo kilos"},
    {"ounce", "oz", 1, "floz"}, {"pound", "oz", 16, "lbs"},
    {"watt", "w"}, {"kilowatt", "w", 1e3}, {"horsepower", "hp"}, {"volt", "v"}, {"ohm", "ohm"}, {"lumen", "lm", 1, "lumens"},
    {"milliampere", "a", 1e-3}, {"ampere", "a", 1, "amp amps"},
    {"", "mah", 1, "mah мач"}, {"", "mah", 1e3, "ah ач"}, {"", "wh", 1, "wh"}, {"kilowatt-hour", "wh", 1e3},
    {"hertz", "hz"}, {"kilohertz", "hz", 1e3}, {"megahertz", "hz", 1e6}, {"gigahertz", "hz", 1e9},
    {"megabyte", "mb"}, {"gigabyte", "mb", 1e3}, {"terabyte", "mb", 1e6}, {"megapixel", "mp"},
    {"hour", "h", 1, "hrs"}, {"", "ga", 1, "ga gauge"},
    {"", "pc", 1, "pc pcs piece pieces stk stück szt шт"}, {"", "pk", 1, "pk pack packs"},
});
// clang-format on
constexpr const Measure& kInch = kMeasures[0];
constexpr const Measure& kFoot = kMeasures[1];
constexpr const Measure& kDegree = kMeasures[2];

/// Amounts of a unit as a locale writes them, at each width and in each grammatical number.
std::vector<std::string> samples_of(const Measure& measure, const std::string& locale) {
  std::vector<std::string> samples;
  UErrorCode status = U_ZERO_ERROR;
  const auto formatter = icu::number::NumberFormatter::withLocale(locale.c_str())
                             .unit(icu::MeasureUnit::forIdentifier(measure.cldr_name, status));
  for (const UNumberUnitWidth width : {UNUM_UNIT_WIDTH_SHORT, UNUM_UNIT_WIDTH_FULL_NAME, UNUM_UNIT_WIDTH_NARROW}) {
    const auto at_width = formatter.unitWidth(width);
    for (const double amount : {1.0, 2.0, 5.0, 1.5}) {
      at_width.formatDouble(amount, status).toString(status).toUTF8String(samples.emplace_back());
    }
  }
  return samples;
}

std::optional<double> decimal_value(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

Measures::Measures(std::string_view code) : groups_with_dots_(!code.empty() && code != "en" && code != "he") {
  Analyzer analyzer;
  std::vector<std::string> locales{"en", "en_GB"};
  if (!code.empty() && code != "en") locales.emplace_back(code);
  for (const std::string& locale : locales) {
    for (const Measure& measure : kMeasures) {
      for (const Token& token : analyzer.analyze(measure.trade_names)) add(token.term, measure);
      if (measure.cldr_name.empty()) continue;
      for (const std::string& sample : samples_of(measure, locale)) {
        const std::span<const Token> tokens = analyzer.analyze(sample);
        if (tokens.size() == 2 && tokens[0].kind == TokenKind::number && tokens[1].kind == TokenKind::word) {
          add(tokens[1].term, measure);
        }
      }
    }
  }
}

void Measures::add(std::string_view name, const Measure& measure) {
  if (!by_name_.contains(name)) by_name_.emplace(names_.emplace_back(name), &measure);
}

const Measure* Measures::named(std::string_view term) const {
  const auto found = by_name_.find(term);
  return found == by_name_.end() ? nullptr : found->second;
}

const Measure* Measures::marked(std::string_view rest) {
  if (rest.empty() || rest.front() == ' ') return nullptr;
  if (rest.starts_with("°")) return &kDegree;
  for (const std::string_view mark : {"\"", "''", "”", "“", "″", "’’"}) {
    if (rest.starts_with(mark)) return &kInch;
  }
  for (const std::string_view mark : {"'", "’", "′"}) {
    // The 80's are not 80 feet.
    if (rest.starts_with(mark)) return rest.find_first_of("sS") == mark.size() ? nullptr : &kFoot;
  }
  return nullptr;
}

std::string Measures::term_of(std::string_view whole, std::string_view number, const Measure& measure) const {
  if (number.size() > kLongestAmount) return {};
  const std::size_t slash = number.find('/');
  std::optional<double> amount = decimal_value(number.substr(0, slash));
  if (!amount) return {};
  if (slash != std::string_view::npos) *amount /= decimal_value(number.substr(slash + 1)).value_or(1);
  if (groups_with_dots_ && may_be_thousands(number)) *amount *= 1000;
  *amount += decimal_value(whole).value_or(0);
  // Rounding to nine digits hides that 1.1 has no binary form.
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), *amount * measure.factor, std::chars_format::general, 9).ptr;
  return hidden_term(Hidden::quantity, {digits.begin(), end}).append(measure.base);
}

bool is_mixed_number(std::string_view whole, std::string_view fraction) {
  return whole.size() <= 3 && is_digits(whole) && fraction.find('/') != std::string_view::npos;
}

}  // namespace freshet::analysis
