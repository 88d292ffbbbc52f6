#include "common/json/json_writer.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "common/schema/decimal.h"

namespace freshet {
namespace {

constexpr auto kIsPlainInJson = [] {
  std::array<bool, 256> plain{};
  for (int byte = 0x20; byte < 0x80; ++byte) {
    plain[byte] = byte != '"' && byte != '\\';
  }
  return plain;
}();

/// Whether eight bytes are all plain. A borrow can only come from a byte that is not, so there is no false alarm.
bool are_plain_in_json(const std::uint8_t* bytes) {
  constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const std::uint64_t control = word - kEach * 0x20;
  const std::uint64_t quote = (word ^ kEach * '"') - kEach;
  const std::uint64_t backslash = (word ^ kEach * '\\') - kEach;
  return ((word | control | quote | backslash) & kEach * 0x80) == 0;
}

void append_json_escape(std::string& out, unsigned char byte) {
  constexpr std::string_view kShort = "\"\\\n\r\t";
  constexpr std::string_view kHex = "0123456789abcdef";
  if (const std::size_t i = kShort.find(static_cast<char>(byte)); i != std::string_view::npos) {
    out.append({'\\', "\"\\nrt"[i]});
  } else if (byte < 0x20) {
    out.append({'\\', 'u', '0', '0', kHex[byte >> 4], kHex[byte & 15]});
  } else {
    out.append("\uFFFD");
  }
}

template <typename Number, typename... Format>
JsonWriter& write_digits(JsonWriter& json, Number value, Format... format) {
  std::array<char, 40> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, format...).ptr;
  return json.raw({digits.data(), end});
}

template <std::floating_point Float>
JsonWriter& write_floating(JsonWriter& json, Float value) {
  if (std::isnan(value)) {
    return json.string("NaN");
  }
  if (std::isinf(value)) {
    return json.string(value > 0 ? "Infinity" : "-Infinity");
  }
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-6 && size < 1e21);
  return write_digits(json, value, plain ? std::chars_format::fixed : std::chars_format::scientific);
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  out_.push_back(':');
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  begin_value();
  out_.push_back('"');
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t written = 0;
  for (std::size_t i = 0; i < text.size();) {
    // Near the end, the eight overlap those that have passed.
    if (text.size() >= 8 && are_plain_in_json(bytes + std::min(i, text.size() - 8))) {
      i += 8;
      continue;
    }
    if (kIsPlainInJson[bytes[i]]) {
      ++i;
      continue;
    }
    const std::size_t start = i;
    UChar32 code_point = 0;
    U8_NEXT(bytes, i, text.size(), code_point);
    if (code_point < 0x80) {  // negative where the bytes are not UTF-8
      out_.append(text, written, start - written);
      append_json_escape(out_, bytes[start]);
      written = i;
    }
  }
  out_.append(text, written);
  out_.push_back('"');
  return *this;
}

JsonWriter& JsonWriter::signed_integer(std::int64_t value) {
  return write_digits(*this, value);
}

JsonWriter& JsonWriter::unsigned_integer(std::uint64_t value) {
  return write_digits(*this, value);
}

JsonWriter& JsonWriter::number(double value) {
  return write_floating(*this, value);
}

JsonWriter& JsonWriter::number(float value) {
  return write_floating(*this, value);
}

JsonWriter& JsonWriter::decimal(std::int64_t units, int scale) {
  begin_value();
  append_decimal(out_, units, scale);
  return *this;
}

JsonWriter& JsonWriter::time(WallTime value) {
  begin_value();
  out_.push_back('"');
  append_time(out_, value);
  out_.push_back('"');
  return *this;
}

}  // namespace freshet
