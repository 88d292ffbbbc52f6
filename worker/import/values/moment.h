#pragma once

#include <string>
#include <string_view>

#include "worker/import/read/import_options.h"

namespace freshet::importing {

/// A date with or without a time, as a file gave it. PostgreSQL checks it against the calendar.
struct Moment {
  /// Throws `BadValue` or `AmbiguousValue`. `text` has only ASCII spaces and dashes.
  static Moment read(std::string_view text, const Options& options);

  bool is_midnight() const {
    return hour == 0 && minute == 0 && second == 0 && fraction.find_first_not_of('0') == std::string::npos;
  }
  /// In ISO 8601, which PostgreSQL reads under any `DateStyle`.
  std::string iso() const;

  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::string fraction = {};  ///< the digits after the seconds
  std::string offset = {};    ///< such as `+02:00`
};

}  // namespace freshet::importing
