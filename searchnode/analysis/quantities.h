#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <string_view>

namespace freshet::analysis {

/// A unit of measure, as a multiple of the one in which equal quantities are compared.
struct Measure {
  std::string_view cldr_name;  ///< empty if CLDR lacks it
  std::string_view base;
  double factor = 1;
  std::string_view trade_names = {};  ///< what shops write beside CLDR's names
};

/// The names of units of measure in English and one other language, from ICU's copy of CLDR. Immutable.
class Measures {
 public:
  explicit Measures(std::string_view code);
  Measures(const Measures&) = delete;
  Measures& operator=(const Measures&) = delete;

  /// Null if the term names none.
  const Measure* named(std::string_view term) const;
  /// Inches if `rest`, the text after a number, begins with `"`, feet for `'` and degrees for `°`. Else null.
  static const Measure* marked(std::string_view rest);
  /// All names, in an order that is the same everywhere.
  const std::deque<std::string>& names() const { return names_; }

  /// The term that all ways to write a quantity share: `0.5 l` and `500 ml`. `whole` is the 1 of `1 1/2`, or empty.
  /// Empty if `number` is no amount.
  std::string term_of(std::string_view whole, std::string_view number, const Measure& measure) const;

 private:
  void add(std::string_view name, const Measure& measure);

  bool groups_with_dots_;  ///< 1.000 is a thousand
  std::deque<std::string> names_;
  boost::unordered_flat_map<std::string_view, const Measure*, std::hash<std::string_view>> by_name_;
};

/// Whether two terms may be a mixed number, such as `1 1/2`.
bool is_mixed_number(std::string_view whole, std::string_view fraction);

}  // namespace freshet::analysis
