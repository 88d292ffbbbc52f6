#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

/// From the system's secure generator.
std::string random_bytes(std::size_t count);
std::uint64_t random_u64();

/// 32 bytes.
std::string hmac_sha256(std::string_view key, std::string_view message);
/// Takes a time that depends on the lengths alone.
bool secrets_equal(std::string_view a, std::string_view b);

std::string base64(std::string_view bytes);
/// The URL-safe alphabet, without padding.
std::string base64url(std::string_view bytes);
/// Reads either alphabet, padded or not.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace freshet
