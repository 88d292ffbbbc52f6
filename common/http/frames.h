#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

/// Many messages on one stream of bytes. Neither class holds a socket. docs/formats.md has the bytes.
namespace freshet::http {

/// The numbers are sent between nodes.
enum class FrameKind : std::uint8_t {
  part,  ///< more of this message follows; its last frame has its kind
  call,
  reply,
  cancel,
};

/// Cuts long messages into frames and lets them take turns, so that none holds up a short one.
class FrameWriter {
 public:
  /// The message is `head`, then `body`, which may be null. A long body is not copied, but kept until it is taken.
  void add(std::uint32_t id, FrameKind kind, std::string_view head, std::shared_ptr<const std::string> body);
  bool empty() const { return short_.empty() && long_.empty(); }
  /// Replaces `out` by the next bytes to send.
  void take(std::string& out);

 private:
  struct LongMessage {
    std::uint32_t id = 0;
    FrameKind kind{};
    std::shared_ptr<const std::string> body;
    std::size_t taken = 0;
  };

  std::string short_;  ///< whole frames
  std::deque<LongMessage> long_;
};

class FrameReader {
 public:
  struct Message {
    std::uint32_t id = 0;
    FrameKind kind{};
    std::string bytes;
    bool too_large = false;  ///< its bytes were dropped
  };

  explicit FrameReader(std::size_t message_limit) : limit_(message_limit) {}

  /// Where to put the next bytes, and then how many came. Call `next` until it gives nothing before asking again.
  std::span<char> space();
  void received(std::size_t count) { end_ += count; }
  /// The next message that is whole.
  std::optional<Message> next();

 private:
  std::size_t limit_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::unordered_map<std::uint32_t, Message> unfinished_;
};

}  // namespace freshet::http
