#include "searchnode/execute/boost_bound.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "searchnode/execute/boost.h"

namespace freshet::execute {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// What a formula may come to. The default allows anything.
struct Interval {
  double low = -kInfinity;
  double high = kInfinity;
  bool null = true;

  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
};

Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.null || b.null};
}

/// For an operation that is monotonic in each operand while the other is fixed.
template <typename Combine>
Interval by_corners(Interval a, Interval b, Combine combine) {
  const std::array corners{combine(a.low, b.low), combine(a.low, b.high), combine(a.high, b.low),
                           combine(a.high, b.high)};
  if (std::ranges::any_of(corners, [](double corner) { return std::isnan(corner); })) return {};
  return {std::ranges::min(corners), std::ranges::max(corners), a.null || b.null || !a.is_finite() || !b.is_finite()};
}

/// The C library's functions are monotonic only to within their rounding.
Interval widened(Interval interval) {
  const auto slack = [](double end) { return std::isfinite(end) ? std::abs(end) * 1e-14 + 1e-300 : 0; };
  return {interval.low - slack(interval.low), interval.high + slack(interval.high), interval.null};
}

/// For a rising function that has no value below `least`.
template <typename Function>
Interval rising(Interval a, double least, Function function) {
  return widened({function(std::max(a.low, least)), function(std::max(a.high, least)), a.null || a.low < least});
}

/// Where one operand is null, the result is the other.
Interval passing_over_nulls(Interval both, Interval a, Interval b) {
  both = a.null ? hull(both, b) : both;
  both = b.null ? hull(both, a) : both;
  return {both.low, both.high, a.null && b.null};
}

Interval combined(Boost::Op op, Interval a, Interval b) {
  switch (op) {
    case Boost::Op::add:
      return by_corners(a, b, std::plus{});
    case Boost::Op::subtract:
      return by_corners(a, b, std::minus{});
    case Boost::Op::multiply:
      return by_corners(a, b, std::multiplies{});
    case Boost::Op::divide:
      return b.low > 0 || b.high < 0 ? by_corners(a, b, std::divides{}) : Interval{};
    case Boost::Op::power:
      return a.low > 0 ? widened(by_corners(a, b, [](double x, double y) { return std::pow(x, y); })) : Interval{};
    case Boost::Op::least:
      return passing_over_nulls({std::min(a.low, b.low), std::min(a.high, b.high)}, a, b);
    case Boost::Op::greatest:
      return passing_over_nulls({std::max(a.low, b.low), std::max(a.high, b.high)}, a, b);
    case Boost::Op::coalesce:
      return passing_over_nulls(a, a, b);
    case Boost::Op::when:
      return hull(a, b);
    default:
      return {};
  }
}

class IntervalEvaluator {
 public:
  IntervalEvaluator(const Collection& collection, const Segment& segment, KnownRange known)
      : collection_(collection), segment_(segment), known_(known) {}

  Interval of(const Boost& node) const {
    constexpr double kFurthestMetres = 20'100'000;
    if (node.op == Boost::Op::number)
      return std::isnan(node.number) ? Interval{0, 0, true} : Interval{node.number, node.number, false};
    if (node.op == Boost::Op::field) return of_field(node.field);
    if (node.op == Boost::Op::distance) return {0, kFurthestMetres};
    if (node.operands.empty()) return {};
    Interval a = of(node.operands[0]);
    switch (node.op) {
      case Boost::Op::negate:
        return {-a.high, -a.low, a.null};
      case Boost::Op::abs:
        return {std::max({0.0, a.low, -a.high}), std::max(-a.low, a.high), a.null};
      case Boost::Op::ln:
        return rising(a, 0, [](double x) { return std::log(x); });
      case Boost::Op::log10:
        return rising(a, 0, [](double x) { return std::log10(x); });
      case Boost::Op::sqrt:
        return rising(a, 0, [](double x) { return std::sqrt(x); });
      case Boost::Op::exp:
        return rising(a, -kInfinity, [](double x) { return std::exp(x); });
      default:
        for (const Boost& operand : std::span(node.operands).subspan(1)) a = combined(node.op, a, of(operand));
        return a;
    }
  }

 private:
  Interval of_field(const FieldRef& field) const {
    const index::DocValues* values = field.field == FieldRef::kKey ? nullptr : segment_.values(field.field);
    if (values == nullptr || values->has_dictionary()) return {};
    const index::NumberArray& numbers = values->numbers();
    const index::NumberRange range = values == known_.values ? known_.range : index::NumberRange{};
    const std::int64_t least = std::max(numbers.least(), range.low);
    const std::int64_t greatest = std::min(numbers.greatest(), range.high);
    if (least > greatest) return {0, 0};
    if (values->type() == FieldType::floating) {
      const Interval reals{index::unordered(least), index::unordered(greatest), numbers.may_be_null()};
      return reals.is_finite() ? reals : Interval{};
    }
    const double units = units_per_whole(collection_.fields[field.field]);
    return {static_cast<double>(least) / units, static_cast<double>(greatest) / units, numbers.may_be_null()};
  }

  const Collection& collection_;
  const Segment& segment_;
  KnownRange known_;
};

}  // namespace

double max_boost(const Boost& boost, const Collection& collection, const Segment& segment, KnownRange known) {
  const Interval value = IntervalEvaluator(collection, segment, known).of(boost);
  return std::max(value.high, value.null || !value.is_finite() ? 1.0 : 0.0);
}

}  // namespace freshet::execute
