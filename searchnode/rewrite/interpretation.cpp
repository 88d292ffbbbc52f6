#include "searchnode/rewrite/interpretation.h"

namespace freshet::rewrite {

std::string Interpretation::with(std::span<const Change> changes) const {
  std::string changed;
  std::size_t copied = 0;
  for (const Change& change : changes) {
    if (change.begin < copied) continue;  // Two words may come from one character.
    changed.append(q.substr(copied, change.begin - copied)).append(change.replacement);
    copied = change.begin + change.typed.size();
  }
  return changed.append(q.substr(copied));
}

}  // namespace freshet::rewrite
