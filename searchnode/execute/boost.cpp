#include "searchnode/execute/boost.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "searchnode/execute/field_reader.h"

namespace freshet::execute {
namespace {

/// NaN stands for null: it spreads through arithmetic in the same way.
constexpr double kNullNumber = std::numeric_limits<double>::quiet_NaN();

/// Computes one node of the expression at a time, for all documents of a run.
class BoostEvaluator {
 public:
  BoostEvaluator(const Collection& collection, const Segment& segment, Docs docs, CompiledConditions& conditions)
      : collection_(collection), segment_(segment), docs_(docs), conditions_(conditions) {}

  void evaluate(const Boost& node, double* out) const {
    using Op = Boost::Op;
    switch (node.op) {
      case Op::number:
        std::fill_n(out, docs_.size(), node.number);
        return;
      case Op::field:
        return read_field(node.field, out);
      case Op::distance:
        return read_distances(node, out);
      case Op::add:
        return fold(node, out, std::plus{});
      case Op::subtract:
        return fold(node, out, std::minus{});
      case Op::multiply:
        return fold(node, out, std::multiplies{});
      case Op::divide:
        return fold(node, out, std::divides{});
      case Op::power:
        return fold(node, out,
                    [](double a, double b) { return std::isunordered(a, b) ? kNullNumber : std::pow(a, b); });
      case Op::least:
        return fold(node, out, [](double a, double b) { return std::isnan(a) || b < a ? b : a; });
      case Op::greatest:
        return fold(node, out, [](double a, double b) { return std::isnan(a) || b > a ? b : a; });
      case Op::coalesce:
        return fold(node, out, [](double a, double b) { return std::isnan(a) ? b : a; });
      case Op::when:
        return choose(node, out);
      case Op::negate:
        return map(node, out, std::negate{});
      case Op::ln:
        return map_remembering(node, out, [](double a) { return std::log(a); });
      case Op::log10:
        return map_remembering(node, out, [](double a) { return std::log10(a); });
      case Op::sqrt:
        return map(node, out, [](double a) { return std::sqrt(a); });
      case Op::exp:
        return map(node, out, [](double a) { return std::exp(a); });
      case Op::abs:
        return map(node, out, [](double a) { return std::abs(a); });
    }
  }

 private:
  template <typename Combine>
  void fold(const Boost& node, double* out, Combine combine) const {
    evaluate(node.operands.at(0), out);
    std::vector<double> next;  // not on the stack, which a deep expression would exhaust
    for (const Boost& operand : std::span(node.operands).subspan(1)) {
      if (operand.op == Boost::Op::number) {
        std::transform(out, out + docs_.size(), out, [=, b = operand.number](double a) { return combine(a, b); });
        continue;
      }
      next.resize(docs_.size());
      evaluate(operand, next.data());
      std::transform(out, out + docs_.size(), next.begin(), out, combine);
    }
  }

  void choose(const Boost& node, double* out) const {
    const auto [place, is_new] = conditions_.try_emplace({&node, &segment_});
    if (is_new) {
      place->second = index::Condition::of(segment_, std::array{&node.conditions.at(0)});
    }
    std::vector<DocId> passing(docs_.begin(), docs_.end());
    passing.resize(place->second.keep(passing));
    std::vector<double> values(passing.size());
    BoostEvaluator(collection_, segment_, passing, conditions_).evaluate(node.operands.at(0), values.data());
    evaluate(node.operands.at(1), out);
    index::for_each_kept(docs_, passing, [&](std::size_t i, std::size_t j) { out[i] = values[j]; });
  }

  template <typename Function>
  void map(const Boost& node, double* out, Function function) const {
    evaluate(node.operands.at(0), out);
    std::transform(out, out + docs_.size(), out, function);
  }

  /// For a costly function. Counts of sales or stars take few values, so most calls are saved.
  template <typename Function>
  void map_remembering(const Boost& node, double* out, Function function) const {
    constexpr int kSlotBits = 6;
    struct Known {
      std::uint64_t argument;
      double result;
    };
    std::vector<Known> known(1 << kSlotBits, {std::bit_cast<std::uint64_t>(1.0), function(1.0)});
    map(node, out, [&](double a) {
      const auto bits = std::bit_cast<std::uint64_t>(a);
      Known& slot = known[bits * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)];
      if (slot.argument != bits) {
        slot = {bits, function(a)};
      }
      return slot.result;
    });
  }

  void read_field(const FieldRef& field, double* out) const {
    const FieldReader reader(segment_, field);
    if (!reader.holds_integers()) {
      std::ranges::transform(docs_, out, [&](DocId doc) {
        const ScalarView value = reader.sort_value(doc, false);
        return std::holds_alternative<double>(value) ? std::get<double>(value) : kNullNumber;
      });
      return;
    }
    const index::NumberArray& numbers = reader.values()->numbers();
    numbers.with_reader(
        [&, null = numbers.null(), units = units_per_whole(collection_.fields[field.field])](auto read) {
          std::ranges::transform(docs_, out, [=](DocId doc) {
            const std::int64_t number = read(doc);
            return number == null ? kNullNumber : static_cast<double>(number) / units;
          });
        });
  }

  void read_distances(const Boost& node, double* out) const {
    std::ranges::transform(docs_, out, [&, &values = *segment_.values(node.field.field)](DocId doc) {
      const std::optional<GeoPoint> point = values.point(doc);
      return point ? distance_metres(*point, node.point) : kNullNumber;
    });
  }

  const Collection& collection_;
  const Segment& segment_;
  Docs docs_;
  CompiledConditions& conditions_;
};

}  // namespace

void evaluate(const Boost& formula, const Collection& collection, const Segment& segment, Docs docs, double* values,
              CompiledConditions& conditions) {
  BoostEvaluator(collection, segment, docs, conditions).evaluate(formula, values);
}

double units_per_whole(const Field& field) {
  double units = field.type == FieldType::timestamp ? 1e6 : 1;
  for (int digit = 0; field.type == FieldType::decimal && digit < field.scale; ++digit) {
    units *= 10;
  }
  return units;
}

void apply_boost(const Boost& boost, const Collection& collection, const Segment& segment, Docs docs, double* scores,
                 CompiledConditions& conditions) {
  PerDoc<double> factors;
  evaluate(boost, collection, segment, docs, factors.data(), conditions);
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const double factor = std::isfinite(factors[i]) ? (factors[i] > 0 ? factors[i] : 0) : 1;
    scores[i] = std::min(scores[i] * factor, std::numeric_limits<double>::max());
  }
}

}  // namespace freshet::execute
