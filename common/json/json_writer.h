#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/runtime/time.h"

namespace freshet {

/// Appends compact JSON to a string, which must outlive the writer. It places the commas; the caller pairs the
/// brackets.
///
///     JsonWriter json(out);
///     json.begin_object().key("price").decimal(995, 2).key("title").string(title).end_object();
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  /// A byte that is not part of valid UTF-8 becomes U+FFFD, so that the output is always JSON.
  JsonWriter& string(std::string_view text);
  JsonWriter& null() { return raw("null"); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  template <std::integral Integer>
  JsonWriter& integer(Integer value) {
    if constexpr (std::signed_integral<Integer>) {
      return signed_integer(value);
    } else {
      return unsigned_integer(value);
    }
  }
  /// The shortest digits that read back as `value`, with an exponent only where JavaScript would write one. JSON has no
  /// numbers for "NaN", "Infinity" and "-Infinity": they become these strings, as in PostgreSQL's `to_json`.
  JsonWriter& number(double value);
  JsonWriter& number(float value);
  /// `units` of 10^-scale, exactly.
  JsonWriter& decimal(std::int64_t units, int scale);
  /// An RFC 3339 string.
  JsonWriter& time(WallTime value);
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json) {
    begin_value();
    out_.append(json);
    return *this;
  }

 private:
  void begin_value() {
    if (needs_comma_) {
      out_.push_back(',');
    }
    needs_comma_ = true;
  }
  JsonWriter& open(char bracket) {
    begin_value();
    out_.push_back(bracket);
    needs_comma_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    out_.push_back(bracket);
    needs_comma_ = true;
    return *this;
  }
  JsonWriter& signed_integer(std::int64_t value);
  JsonWriter& unsigned_integer(std::uint64_t value);

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace freshet
