#include "common/json/json_events.h"

#include <boost/json/basic_parser_impl.hpp>
#include <cstdint>
#include <utility>

#include "common/runtime/error.h"

namespace freshet {
namespace {

/// The handler of Boost.JSON's event parser, which unlike its document parser shows the text of numbers.
class JsonEvents {
 public:
  using Error = boost::system::error_code;
  using Piece = boost::json::string_view;
  using Kind = JsonValue::Kind;

  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  explicit JsonEvents(JsonVisitor& visitor) : visitor_(visitor) {}

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_object_begin(Error&) { return bracket(&JsonVisitor::begin, Kind::object); }
  bool on_object_end(std::size_t, Error&) { return bracket(&JsonVisitor::end, Kind::object); }
  bool on_array_begin(Error&) { return bracket(&JsonVisitor::begin, Kind::array); }
  bool on_array_end(std::size_t, Error&) { return bracket(&JsonVisitor::end, Kind::array); }
  bool on_key_part(Piece piece, std::size_t, Error&) { return collect(piece); }
  bool on_key(Piece piece, std::size_t, Error&) {
    visitor_.key(finish(piece));
    return true;
  }
  bool on_string_part(Piece piece, std::size_t, Error&) { return collect(piece); }
  bool on_string(Piece piece, std::size_t, Error&) { return scalar(Kind::string, piece); }
  bool on_number_part(Piece piece, Error&) { return collect(piece); }
  bool on_int64(std::int64_t, Piece piece, Error&) { return scalar(Kind::number, piece); }
  bool on_uint64(std::uint64_t, Piece piece, Error&) { return scalar(Kind::number, piece); }
  bool on_double(double, Piece piece, Error&) { return scalar(Kind::number, piece); }
  bool on_bool(bool value, Error&) { return scalar(Kind::boolean, value ? "true" : "false"); }
  bool on_null(Error&) { return scalar(Kind::null, ""); }
  bool on_comment_part(Piece, Error&) { return true; }
  bool on_comment(Piece, Error&) { return true; }

 private:
  bool collect(Piece piece) {
    text_.append(piece.data(), piece.size());
    return true;
  }
  std::string finish(Piece last_piece) {
    collect(last_piece);
    return std::exchange(text_, {});
  }
  bool scalar(Kind kind, Piece last_piece) {
    visitor_.scalar(kind, finish(last_piece));
    return true;
  }
  bool bracket(void (JsonVisitor::*event)(Kind), Kind kind) {
    (visitor_.*event)(kind);
    return true;
  }

  JsonVisitor& visitor_;
  std::string text_;
};

}  // namespace

void visit_json(std::string_view text, std::size_t max_depth, JsonVisitor& visitor) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  boost::json::parse_options options;
  options.max_depth = max_depth;
  boost::json::basic_parser<JsonEvents> parser(options, visitor);
  JsonEvents::Error error;
  const std::size_t end = start + parser.write_some(false, text.data() + start, text.size() - start, error);
  if (error || end < text.size()) {
    throw FormatError((error ? error.message() : "text after the value") + " at byte " + std::to_string(end + 1));
  }
}

}  // namespace freshet
