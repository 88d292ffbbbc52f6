#include "common/http/frames.h"

#include <cstring>

#include "common/wire/bytes.h"

namespace freshet::http {
namespace {

constexpr std::size_t kFrameHeaderBytes = 7;
/// With its header, a frame then fills a record of TLS.
constexpr std::size_t kFrameBytes = (16 << 10) - kFrameHeaderBytes;
constexpr std::size_t kWriteBytes = 64 << 10;
/// Above the longest frame that the format allows.
constexpr std::size_t kFrameBufferBytes = 80 << 10;

void append_frame(std::string& out, std::uint32_t id, FrameKind kind, std::string_view head, std::string_view body) {
  wire::append(out, id);
  wire::append(out, kind);
  wire::append(out, static_cast<std::uint16_t>(head.size() + body.size()));
  out.append(head).append(body);
}

}  // namespace

void FrameWriter::add(std::uint32_t id, FrameKind kind, std::string_view head,
                      std::shared_ptr<const std::string> body) {
  const std::string_view rest = body ? std::string_view(*body) : std::string_view();
  if (head.size() + rest.size() <= kFrameBytes) {
    return append_frame(short_, id, kind, head, rest);
  }
  for (std::size_t at = 0; at < head.size(); at += kFrameBytes) {
    append_frame(short_, id, FrameKind::part, head.substr(at, kFrameBytes), {});
  }
  long_.push_back({id, kind, body ? std::move(body) : std::make_shared<const std::string>()});
}

void FrameWriter::take(std::string& out) {
  out.clear();
  if (out.capacity() > 4 * kWriteBytes) {
    out.shrink_to_fit();
  }
  out.swap(short_);
  for (const std::size_t enough = out.size() + kWriteBytes; !long_.empty() && out.size() < enough;) {
    LongMessage message = std::move(long_.front());
    long_.pop_front();
    const std::string_view piece = std::string_view(*message.body).substr(message.taken, kFrameBytes);
    message.taken += piece.size();
    const bool is_last = message.taken == message.body->size();
    append_frame(out, message.id, is_last ? message.kind : FrameKind::part, {}, piece);
    if (!is_last) {
      long_.push_back(std::move(message));
    }
  }
}

std::span<char> FrameReader::space() {
  buffer_.resize(kFrameBufferBytes);
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  return std::span<char>(buffer_).subspan(end_);
}

std::optional<FrameReader::Message> FrameReader::next() {
  while (true) {
    wire::ByteReader in(std::string_view(buffer_).substr(begin_, end_ - begin_));
    const auto id = in.read<std::uint32_t>();
    const auto kind = in.read<FrameKind>();
    const std::string_view piece = in.bytes(in.read<std::uint16_t>());
    if (in.failed()) {
      return std::nullopt;
    }
    begin_ += kFrameHeaderBytes + piece.size();
    // A cancel may overtake the rest of its call.
    if (kind == FrameKind::cancel || (kind != FrameKind::part && !unfinished_.contains(id))) {
      return Message{id, kind, std::string(piece), piece.size() > limit_};
    }
    Message& message = unfinished_[id];
    message.too_large = message.too_large || message.bytes.size() + piece.size() > limit_;
    if (message.too_large) {
      std::string().swap(message.bytes);
    } else {
      message.bytes.append(piece);
    }
    if (kind != FrameKind::part) {
      Message whole{id, kind, std::move(message.bytes), message.too_large};
      unfinished_.erase(id);
      return whole;
    }
  }
}

}  // namespace freshet::http
