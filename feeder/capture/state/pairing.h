#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::capture {

/// The name and the migrations of capture's part of the schema `freshet`.
inline constexpr std::string_view kSchemaPart = "capture";
std::vector<std::string_view> schema_migrations();

/// The primary's record of the one search DB that its outbox feeds. Two would each delete what the other has not read.
struct Pairing {
  std::uint64_t cluster = 0;  ///< the search DB's identity
  std::string address;        ///< `host:port/database`
  std::string definition;     ///< of the newest generation, to build it again from

  /// A search DB that has moved keeps its identity, and one that was wiped its address.
  bool admits(const Pairing& other) const { return cluster == other.cluster || address == other.address; }
  /// Tells the user of `other` why it is refused.
  std::string refusal(const Pairing& other) const;

  bool operator==(const Pairing&) const = default;
};

std::string address_of(const pg::Connection& search);

/// Empty until `freshetctl init` has run with this release. Throws `UsageError` if the schema is newer.
std::optional<Pairing> read_pairing(pg::Connection& primary);
void write_pairing(pg::Connection& primary, const Pairing& pairing);

}  // namespace freshet::capture
