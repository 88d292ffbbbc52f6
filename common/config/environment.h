#pragma once

#include <optional>
#include <string>

namespace freshet {

/// The variable `NAME`, or else the text of the file that the variable `NAME_FILE` names, without the white space
/// around it. Throws `UsageError` if that cannot be read; the message never quotes the file's text.
std::optional<std::string> read_variable(const std::string& name);

}  // namespace freshet
