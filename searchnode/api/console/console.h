#pragma once

#include <optional>
#include <string_view>

namespace freshet::api::console {

/// A file of the console. Both views point into the program's image and stay valid for ever.
struct ConsolePage {
  std::string_view content_type;
  std::string_view body;
};

/// The file served at `path`: "/" or "/console/NAME". The files hold no data, so they need no key.
std::optional<ConsolePage> find_page(std::string_view path);

/// The `Content-Security-Policy` to send with each page.
inline constexpr std::string_view content_security_policy =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

}  // namespace freshet::api::console
