#pragma once

#include <string>
#include <string_view>

namespace freshet::analysis {

/// What a browser would show of a page or a fragment, in UTF-8: no tags, comments, scripts or styles, with entities
/// decoded, and one space between blocks and for any run of white space. Takes any bytes.
std::string visible_text(std::string_view html);

std::string html_parser_version();

}  // namespace freshet::analysis
