#include "searchnode/query/filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "searchnode/query/scalar_view.h"

namespace freshet::inline query {
namespace {

template <typename T>
int three_way(const T& a, const T& b) {
  return a < b ? -1 : (b < a ? 1 : 0);
}

double real_of(const ScalarView& number) {
  const auto* integer = std::get_if<std::int64_t>(&number);
  return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(number);
}

}  // namespace

ScalarView view_of(const Scalar& scalar) {
  return std::visit([](const auto& value) { return ScalarView(value); }, scalar);
}

Scalar copy_of(const ScalarView& view) {
  return std::visit(
      []<typename T>(const T& value) {
        return Scalar(std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>(value));
      },
      view);
}

int compare_views(const ScalarView& a, const ScalarView& b) {
  if (is_null(a) || is_null(b)) {
    return three_way(is_null(a), is_null(b));
  }
  const auto* a_text = std::get_if<std::string_view>(&a);
  const auto* b_text = std::get_if<std::string_view>(&b);
  if (a_text != nullptr && b_text != nullptr) {
    return three_way(a_text->compare(*b_text), 0);
  }
  if (a_text != nullptr || b_text != nullptr) {
    return a_text != nullptr ? 1 : -1;
  }
  if (std::holds_alternative<std::int64_t>(a) && std::holds_alternative<std::int64_t>(b)) {
    return three_way(std::get<std::int64_t>(a), std::get<std::int64_t>(b));
  }
  const double x = real_of(a);
  const double y = real_of(b);
  return std::isnan(x) || std::isnan(y) ? three_way(std::isnan(x), std::isnan(y)) : three_way(x, y);
}

int compare(const Scalar& a, const Scalar& b) {
  return compare_views(view_of(a), view_of(b));
}

Filter has_any_key(const std::vector<Key>& keys) {
  return {.kind = Filter::Kind::in, .field = {FieldRef::kKey}, .values = std::vector<Scalar>(keys.begin(), keys.end())};
}

Filter unexpired(const Collection& collection, WallTime now) {
  if (!collection.expires) {
    return {};
  }
  const FieldRef field{*collection.expires};
  Filter either{.kind = Filter::Kind::any};
  either.children.reserve(2);
  either.children.push_back({.kind = Filter::Kind::is_null, .field = field});
  either.children.push_back(
      {.kind = Filter::Kind::range, .field = field, .low = {now.time_since_epoch().count(), false}});
  return either;
}

double distance_metres(GeoPoint a, GeoPoint b) {
  constexpr double kEarthRadiusMetres = 6'371'008.8;
  constexpr double kRadians = std::numbers::pi / 180;
  const double north = std::sin((b.lat - a.lat) * kRadians / 2);
  const double east = std::sin((b.lon - a.lon) * kRadians / 2);
  const double haversine = north * north + std::cos(a.lat * kRadians) * std::cos(b.lat * kRadians) * east * east;
  return 2 * kEarthRadiusMetres * std::asin(std::sqrt(std::clamp(haversine, 0.0, 1.0)));
}

}  // namespace freshet::inline query
