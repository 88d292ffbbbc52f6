#include "worker/runtime/problems.h"

#include <fmt/format.h>

#include <vector>

namespace freshet::worker {

void Problems::set(const std::string& subject, std::string text) {
  const std::lock_guard lock(mutex_);
  if (text.empty()) {
    problems_.erase(subject);
  } else {
    problems_[subject] = {.text = std::move(text)};
  }
}

void Problems::retrying(const std::string& subject, Duration probation) {
  const std::lock_guard lock(mutex_);
  if (const auto found = problems_.find(subject); found != problems_.end()) {
    found->second.ends = std::min(found->second.ends, Clock::now() + probation);
  }
}

std::map<std::string, std::string> Problems::current() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::string> texts;
  for (const auto& [subject, problem] : problems_) {
    if (problem.ends > Clock::now()) {
      texts.emplace(subject, problem.text);
    }
  }
  return texts;
}

std::string Problems::summary() const {
  constexpr std::size_t kSubjectsNamed = 5;
  std::map<std::string, std::vector<std::string>> subjects_by_text;
  for (const auto& [subject, text] : current()) {
    subjects_by_text[text].push_back(subject);
  }
  std::vector<std::string> parts;
  for (auto& [text, subjects] : subjects_by_text) {
    if (const std::size_t count = subjects.size(); count > kSubjectsNamed) {
      subjects.resize(kSubjectsNamed);
      subjects.back() = fmt::format("and {} more", count - kSubjectsNamed + 1);
    }
    parts.push_back(fmt::format("{}: {}", fmt::join(subjects, ", "), text));
  }
  return fmt::format("{:.2000}", fmt::format("{}", fmt::join(parts, "; ")));
}

}  // namespace freshet::worker
