#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The ways to write one number or code. All take the terms of number tokens.
namespace freshet::analysis {

inline constexpr std::size_t kLongestSerialNumber = 24;

bool is_digits(std::string_view term);
/// `1.250` is a decimal in English, and over a thousand in German.
bool may_be_thousands(std::string_view term);

/// The term without zeros that say nothing: `451` for `000451` and `5` for `5.0`. A lone digit, as in
/// `007`, keeps them unless there are more.
std::string_view without_padding(std::string_view term);

/// Digits that are a code, which may be written in groups, rather than a quantity. After letters, as in `i79700`, fewer
/// of them suffice.
bool is_serial_number(std::string_view term, bool after_letters);
/// Whether the term may be one or more groups of a serial number, as `978` and `3.397.007` may.
bool is_digit_group(std::string_view term);
/// Whether a stop word that also names a unit may only link its number to `next`, as in `5 a 10` and `2 in 1`. It does
/// not in `27 in 4K`.
bool may_link_numbers(std::string_view word, std::string_view next);
/// Whether the word may stand between an amount and its unit, as in `16 fl oz`.
bool means_fluid(std::string_view word);
/// Appends the term without its dots and slashes.
void append_bare(std::string_view term, std::string& out);

}  // namespace freshet::analysis
