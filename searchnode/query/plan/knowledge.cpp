#include "searchnode/query/plan/knowledge.h"

#include <algorithm>

namespace freshet::plan {

Findings Knowledge::find(Probe::Kind kind, std::string_view text) {
  const auto is_it = [&](const Probe& probe) { return probe.kind == kind && probe.text == text; };
  if (const auto known = std::ranges::find_if(answered_, is_it, &Answered::probe); known != answered_.end()) {
    return known->findings;
  }
  if (std::ranges::none_of(question_.probes, is_it)) {
    if (question_.probes.empty()) question_.probes.reserve(8);
    question_.probes.push_back({kind, std::string(text)});
  }
  return {};
}

void Knowledge::accept(LexiconAnswer merged) {
  merged.fields.resize(fields().size());
  const Findings findings = answers_.emplace_back(std::move(merged)).findings;
  answered_.reserve(answered_.size() + question_.probes.size());
  std::uint32_t place = 0;
  for (Probe& probe : question_.probes) {
    answered_.push_back({std::move(probe), std::ranges::equal_range(findings, place++, {}, &Finding::probe)});
  }
  question_.probes.clear();
}

Findings in_field(Findings findings, FieldIndex field) {
  return std::ranges::equal_range(findings, field, {}, &Finding::field);
}

std::uint64_t frequency(Findings findings) {
  std::uint64_t greatest = 0;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (i > 0 && findings[i].field != findings[i - 1].field) sum = 0;
    sum += findings[i].documents;
    greatest = std::max(greatest, sum);
  }
  return greatest;
}

}  // namespace freshet::plan
