#include "searchnode/execute/text/run_vectors.h"

#include <algorithm>

namespace freshet::execute {

const index::TermVectors::Run& RunVectors::gather(const index::TextIndex& text) {
  if (run_ && has_gathered(text)) return *run_;
  text_ = &text;
  looked_for_ = 0;
  return run_.emplace(text.vectors, docs_);
}

const std::uint32_t* RunVectors::positions_of(const index::TextIndex& text, std::span<const index::EntryRange> terms) {
  const index::TermVectors::Run& run = gather(text);
  for (const Known& known : std::span(known_).first(std::min(looked_for_, known_.size()))) {
    if (std::ranges::equal(known.terms, terms)) return known.masks.data();
  }
  Known& next = known_[looked_for_++ % known_.size()];
  next.terms = terms;
  run.find_positions(terms, next.masks.data());
  return next.masks.data();
}

}  // namespace freshet::execute
