#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "worker/runtime/heartbeat.h"

namespace freshet::importing {

/// Bytes that can be read more than once. A URL or a pipe is copied to a temporary file first, so that no transaction
/// stays open while a slow sender takes its time.
class InputFile {
 public:
  /// `from` is a path, a URL, or `-` for standard input.
  InputFile(const std::string& from, const worker::Heartbeat& heartbeat);

  /// Fills `buffer` as far as the file goes, and returns how far that is.
  std::size_t read(std::uint64_t offset, std::span<char> buffer) const;
  std::uint64_t size() const { return size_; }

 private:
  using File = std::shared_ptr<std::FILE>;

  void download(const std::string& url, const worker::Heartbeat& heartbeat);
  void copy(std::FILE* stream, const worker::Heartbeat& heartbeat);
  void create_temporary();
  void append(std::string_view bytes);

  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace freshet::importing
