#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>

#include "common/runtime/time.h"

namespace boost::asio::ssl {
class context;
}

namespace freshet::http {

/// A server's certificate chain and private key, in PEM files that may be replaced while it runs. Not thread-safe.
class Certificate {
 public:
  /// Throws `UsageError`.
  Certificate(std::string chain_path, std::string key_path);

  /// For a new connection. Files that have changed are read again; while they do not fit each other, as in the middle
  /// of a renewal, the last good pair stays.
  std::shared_ptr<boost::asio::ssl::context> context();

 private:
  using WriteTimes = std::array<std::filesystem::file_time_type, 2>;

  WriteTimes write_times() const;
  void load();

  std::string chain_path_;
  std::string key_path_;
  std::shared_ptr<boost::asio::ssl::context> context_;
  WriteTimes loaded_;
  TimePoint checked_at_{};
  std::string last_error_;
};

}  // namespace freshet::http
