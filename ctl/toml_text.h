#pragma once

#include <string>
#include <string_view>
#include <vector>

/// For the commands that print a piece of config.
namespace freshet::ctl {

/// Quoted only if it must be.
std::string toml_key(std::string_view name);
/// A string that the config reads back as `text`, with no environment variable put in.
std::string toml_value(std::string text);
std::string toml_value(const std::vector<std::string>& texts);
/// The same as a string of several lines.
std::string toml_lines(std::string text);

/// Whether it may stand in a key without quotes.
bool is_bare(char c);

}  // namespace freshet::ctl
