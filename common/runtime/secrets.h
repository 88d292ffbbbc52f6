#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace freshet {

inline constexpr std::size_t kSecretBytes = 32;

/// The parts of a cluster's secret: one, or two while it is being rotated. A process sends with the first, and accepts
/// both.
std::vector<std::string_view> split_secret(std::string_view secret);

/// Names a secret, or a part of one, without giving it away.
std::uint64_t secret_id(std::string_view secret);

}  // namespace freshet
