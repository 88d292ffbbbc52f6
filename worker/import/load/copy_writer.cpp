#include "worker/import/load/copy_writer.h"

#include <algorithm>

#include "worker/import/load/bisect.h"

namespace freshet::importing {
namespace {

/// Each `COPY` is a subtransaction, and more than 64 in one transaction slow down the primary's other sessions.
constexpr std::size_t kCopyBytes = 8 << 20;
constexpr std::size_t kPieceBytes = 256 << 10;

}  // namespace

void CopyWriter::set_target(std::string target) {
  flush();
  target_ = std::move(target);
}

void CopyWriter::add(std::optional<std::string_view> value) {
  if (!value) {
    buffer_ += "\\N\t";
    return;
  }
  const auto is_special = [](char c) { return c == '\\' || c == '\t' || c == '\n' || c == '\r'; };
  for (std::string_view rest = *value; !rest.empty();) {
    const std::size_t plain = std::ranges::find_if(rest, is_special) - rest.begin();
    buffer_.append(rest.substr(0, plain));
    if (plain == rest.size()) {
      break;
    }
    buffer_ += '\\';
    buffer_ += rest[plain] == '\n' ? 'n' : rest[plain] == '\r' ? 'r' : rest[plain];
    rest.remove_prefix(plain + 1);
  }
  buffer_ += '\t';
}

void CopyWriter::end_row(std::int64_t line) {
  buffer_.back() = '\n';
  starts_.push_back(buffer_.size());
  lines_.push_back(line);
  if (buffer_.size() >= kCopyBytes) {
    flush();
  }
}

void CopyWriter::flush() {
  if (lines_.empty()) {
    return;
  }
  const auto copy = [&](RowRange rows) {
    auto data = std::string_view(buffer_).substr(starts_[rows.begin], starts_[rows.end] - starts_[rows.begin]);
    const auto next_piece = [&] {
      const std::string_view piece = data.substr(0, kPieceBytes);
      data.remove_prefix(piece.size());
      return piece;
    };
    copied_ += primary_.copy_in("copy " + target_ + " from stdin", next_piece).affected();
  };
  bisect(primary_, {0, std::ssize(lines_)}, copy, [&](RowRange rows, const pg::Error& error) {
    if (rows.end - rows.begin == 1) {
      refused_(lines_[rows.begin], error);
    }
  });
  buffer_.clear();
  starts_.resize(1);
  lines_.clear();
}

}  // namespace freshet::importing
