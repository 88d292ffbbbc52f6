#include "searchnode/analytics/keystrokes.h"

#include <utility>

#include "searchnode/analysis/scripts.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analytics {
namespace {

/// A client that waits for a pause sends several keystrokes at once.
constexpr std::size_t kMostKeysAtOnce = 24;
/// A client that does not say that it searches as you type shows it by going on from so few letters.
constexpr std::size_t kFirstKeys = 3;
constexpr char32_t kFirstKorean = 0x1100;

/// The hash of each beginning of a search, by keystrokes: a Korean syllable takes several, which change it.
void hash_beginnings(const CountedSearch& search, std::vector<std::uint64_t>& hashes) {
  hashes.assign(1, std::hash<std::string>()(search.collection) ^ search.visitor);
  const auto press = [&](std::uint64_t key) {
    const std::uint64_t mixed = (hashes.back() ^ key) * 0x9E3779B97F4A7C15U;
    hashes.push_back(mixed ^ mixed >> 32U);
  };
  for (std::size_t at = 0; at < search.typed.size();) {
    const char32_t letter = analysis::next_letter(search.typed, at);
    const std::string keys = letter >= kFirstKorean ? analysis::keystrokes_of(analysis::utf8_of(letter)) : "";
    if (keys.empty()) press(letter);
    for (const char key : keys) press(static_cast<unsigned char>(key));
  }
}

}  // namespace

void KeystrokeFilter::add(CountedSearch search) {
  settle(search.at);
  if (waiting_.size() == kMaxWaiting) settle_oldest();
  hash_beginnings(search, hashes_);
  const std::size_t keys = hashes_.size() - 1;
  Waiting* before = predecessor_of(search);
  if (before != nullptr) before->is_replaced = true;
  const bool is_typing = search.as_you_type || before != nullptr || keys <= kFirstKeys;
  const std::uint64_t number = first_number_ + waiting_.size();
  const auto link = [&](Chains& chains, std::uint64_t hash) { return Link{hash, std::exchange(chains[hash], number)}; };
  waiting_.push_back(
      {std::move(search), link(by_whole_, hashes_[keys]), link(by_but_one_, hashes_[keys - 1]), is_typing});
}

KeystrokeFilter::Waiting* KeystrokeFilter::predecessor_of(const CountedSearch& search) {
  const std::size_t keys = hashes_.size() - 1;
  // A client may leave out the space at the end, and so send it together with the next letter.
  const bool begins_word = search.typed.size() > 2 && search.typed[search.typed.size() - 2] == ' ';
  const std::size_t most_added = search.as_you_type ? kMostKeysAtOnce : begins_word ? 2 : 1;
  // A known visitor who sends the same words again has only ticked a facet.
  for (std::size_t added = search.visitor != 0 ? 0 : 1; added <= most_added && added < keys; ++added) {
    Waiting* shorter = newest(by_whole_, &Waiting::whole, hashes_[keys - added]);
    if (shorter != nullptr && shorter->is_typing) return shorter;
  }
  // One letter is far more often the start of somebody's search than what a backspace has left.
  if (!search.as_you_type || (keys == 1 && search.visitor == 0)) return nullptr;
  Waiting* longer = newest(by_but_one_, &Waiting::but_one, hashes_[keys]);  // before a backspace
  return longer != nullptr && longer->search.as_you_type ? longer : nullptr;
}

KeystrokeFilter::Waiting* KeystrokeFilter::newest(Chains& chains, Link Waiting::* link, std::uint64_t hash) {
  const auto chain = chains.find(hash);
  if (chain == chains.end()) return nullptr;
  while (chain->second >= first_number_) {
    Waiting& waiting = waiting_[chain->second - first_number_];
    if (!waiting.is_replaced) return &waiting;
    chain->second = (waiting.*link).older;
  }
  chains.erase(chain);
  return nullptr;
}

void KeystrokeFilter::settle(TimePoint now) {
  while (!waiting_.empty() && waiting_.front().search.at + kPause <= now) settle_oldest();
}

void KeystrokeFilter::settle_all() {
  while (!waiting_.empty()) settle_oldest();
}

void KeystrokeFilter::settle_oldest() {
  const Waiting& oldest = waiting_.front();
  if (!oldest.is_replaced) settled_(oldest.search);
  const auto unlink = [&](Chains& chains, const Link& link) {
    const auto chain = chains.find(link.hash);
    if (chain != chains.end() && chain->second <= first_number_) chains.erase(chain);
  };
  unlink(by_whole_, oldest.whole);
  unlink(by_but_one_, oldest.but_one);
  waiting_.pop_front();
  ++first_number_;
}

}  // namespace freshet::analytics
