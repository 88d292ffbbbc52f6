#include "common/json/json_value.h"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <cstdint>
#include <utility>

#include "common/runtime/error.h"

namespace freshet {
namespace {

/// The handler of Boost.JSON's event parser, which unlike its document parser shows the text of numbers.
class JsonTreeBuilder {
 public:
  using Error = boost::system::error_code;
  using Piece = boost::json::string_view;
  using Kind = JsonValue::Kind;

  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  JsonValue take() { return std::move(open_.front().items.front()); }

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_object_begin(Error&) { return begin(Kind::object); }
  bool on_object_end(std::size_t, Error&) { return end(); }
  bool on_array_begin(Error&) { return begin(Kind::array); }
  bool on_array_end(std::size_t, Error&) { return end(); }
  bool on_key_part(Piece piece, std::size_t, Error&) { return collect(name_, piece); }
  bool on_key(Piece piece, std::size_t, Error&) { return collect(name_, piece); }
  bool on_string_part(Piece piece, std::size_t, Error&) { return collect(text_, piece); }
  bool on_string(Piece piece, std::size_t, Error&) { return add(Kind::string, piece); }
  bool on_number_part(Piece piece, Error&) { return collect(text_, piece); }
  bool on_int64(std::int64_t, Piece piece, Error&) { return add(Kind::number, piece); }
  bool on_uint64(std::uint64_t, Piece piece, Error&) { return add(Kind::number, piece); }
  bool on_double(double, Piece piece, Error&) { return add(Kind::number, piece); }
  bool on_bool(bool value, Error&) { return add(Kind::boolean, value ? "true" : "false"); }
  bool on_null(Error&) { return add(Kind::null, ""); }
  bool on_comment_part(Piece, Error&) { return true; }
  bool on_comment(Piece, Error&) { return true; }

 private:
  static bool collect(std::string& out, Piece piece) {
    out.append(piece.data(), piece.size());
    return true;
  }
  JsonValue make(Kind kind) {
    if (++values_ > kMaxJsonValues) {
      throw FormatError("more than " + std::to_string(kMaxJsonValues) + " values");
    }
    return {.kind = kind, .text = std::exchange(text_, {}), .name = std::exchange(name_, {})};
  }
  bool add(Kind kind, Piece last_piece) {
    collect(text_, last_piece);
    open_.back().items.push_back(make(kind));
    return true;
  }
  bool begin(Kind kind) {
    open_.push_back(make(kind));
    return true;
  }
  bool end() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  std::vector<JsonValue> open_ = std::vector<JsonValue>(1);  ///< a holder for the root, then the unclosed values
  std::string name_;
  std::string text_;
  std::size_t values_ = 0;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view member) const {
  const auto found = std::ranges::find(items, member, &JsonValue::name);
  return is_object() && found != items.end() ? &*found : nullptr;
}

JsonValue parse_json(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  boost::json::basic_parser<JsonTreeBuilder> parser(options);
  JsonTreeBuilder::Error error;
  const std::size_t end = start + parser.write_some(false, text.data() + start, text.size() - start, error);
  if (error || end < text.size()) {
    throw FormatError((error ? error.message() : "text after the value") + " at byte " + std::to_string(end + 1));
  }
  return parser.handler().take();
}

}  // namespace freshet
