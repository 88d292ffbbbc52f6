#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/wire/datagram.h"

struct evp_mac_ctx_st;

namespace freshet::wire {

/// Authenticates datagrams with the cluster's secret. It does not hide them. Not thread-safe.
class Seal {
 public:
  explicit Seal(std::string_view secret);

  /// Appends the tag.
  std::string close(std::string bytes);
  std::string close(const Datagram& datagram) { return close(encode(datagram)); }
  /// Empty if the bytes are damaged, of another cluster or of an unknown version.
  std::optional<Datagram> open(std::string_view bytes);

 private:
  struct Free {
    void operator()(evp_mac_ctx_st* context) const;
  };

  /// Valid until the next call.
  std::string_view tag(std::string_view bytes);

  std::unique_ptr<evp_mac_ctx_st, Free> context_;  ///< keyed once, which costs more than a datagram's hash
  std::array<unsigned char, 32> digest_{};
};

}  // namespace freshet::wire
