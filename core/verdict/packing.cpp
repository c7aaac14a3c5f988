#include "verdict/packing.hpp"

#include <tsl/robin_map.h>

#include <cstring>

#include "model/wire.hpp"

namespace flakecast::verdict {
namespace {

/// Names each field once, for both directions.
void visit_job(auto& wire, auto& job, auto& basis) {
  wire.plain(job.cause, job.confidence, job.p_retry_pass, job.weights, job.no_runner, job.p_own_fault, basis.marked,
             basis.weighed, basis.trust_in_stories);
  for (auto* text : {&job.reason, &job.text.line, &job.text.signature, &job.clue}) wire.text(*text);
}

void visit_fact(auto& wire, auto& fact) {
  wire.plain(fact.favours, fact.opposes, fact.subject);
  wire.text(fact.text);
}

/// A text or a verdict of tests is written as a number, and in full after it the first time.
class Packer {
 public:
  void add(const Verdicts& verdicts, const History& whole, uint32_t red) {
    const Verdict& job = verdicts.jobs[red];
    const JobBasis& basis = verdicts.job_bases[red];
    visit_job(*this, job, basis);
    out_.number(basis.facts.size());
    for (const KeptFact& fact : basis.facts) visit_fact(*this, fact);
    const std::vector<Array<Result>> tests = failed_tests(whole, whole.record(job.record));
    out_.number(std::ranges::find(tests, basis.test, [](Array<Result> tries) { return tries.back().test; }) -
                tests.begin());
    for (const SharedTestVerdict* test : std::span(verdicts.test_details).subspan(job.tests.first, job.tests.count)) {
      if (is_new(tests_, test)) plain(*test);
    }
  }

  void plain(const auto&... values) { (out_.bytes({reinterpret_cast<const char*>(&values), sizeof values}), ...); }
  void text(fc_str value) { text(from_abi(value)); }
  void text(std::string_view value) {
    if (is_new(texts_, value)) out_.text(value);
  }
  std::string take() { return out_.take(); }

 private:
  bool is_new(auto& numbers, const auto& value) {
    const auto [entry, added] = numbers.try_emplace(value, numbers.size());
    out_.number(entry->second);
    return added;
  }

  model::WireWriter out_;
  tsl::robin_map<std::string_view, uint32_t> texts_;
  std::unordered_map<const SharedTestVerdict*, uint32_t> tests_;
};

class Unpacker {
 public:
  Unpacker(std::string_view packed, std::pmr::memory_resource& memory) : in_(packed), allocator_(&memory) {}

  void fill(const History& whole, uint32_t red, Verdicts& verdicts) {
    Verdict& job = verdicts.jobs[red];
    JobBasis& basis = verdicts.job_bases[red];
    visit_job(*this, job, basis);
    const size_t count = in_.count();
    const std::span facts(allocator_.allocate_object<KeptFact>(count), count);
    for (KeptFact& fact : facts) visit_fact(*this, *std::construct_at(&fact));
    basis.facts = facts;
    const size_t clearest = in_.below(job.tests.count + 1);
    basis.test =
        clearest < job.tests.count ? failed_tests(whole, whole.record(job.record))[clearest].back().test : kNone;
    for (const SharedTestVerdict*& test : std::span(verdicts.test_details).subspan(job.tests.first, job.tests.count)) {
      const size_t number = in_.below(tests_.size() + 1);
      if (number == tests_.size()) plain(*tests_.emplace_back(allocator_.new_object<SharedTestVerdict>()));
      test = tests_[number];
    }
  }

  void plain(auto&... values) {
    (std::memcpy(static_cast<void*>(&values), in_.bytes(sizeof values).data(), sizeof values), ...);
  }
  void text(fc_str& value) {
    std::string_view view;
    text(view);
    value = to_abi(view);
  }
  void text(std::string_view& value) {
    const size_t number = in_.below(texts_.size() + 1);
    if (number == texts_.size()) {
      const std::string_view read = in_.text();
      char* copy = allocator_.allocate_object<char>(read.size());
      texts_.emplace_back(copy, read.copy(copy, read.size()));
    }
    value = texts_[number];
  }

 private:
  model::WireReader in_;
  std::pmr::polymorphic_allocator<> allocator_;
  std::vector<std::string_view> texts_;
  std::vector<SharedTestVerdict*> tests_;
};

}  // namespace

PackedVerdicts pack_verdicts(const Verdicts& verdicts, const History& whole, std::span<const uint32_t> reds) {
  Packer packer;
  for (const uint32_t red : reds) packer.add(verdicts, whole, red);
  std::string bytes = packer.take();
  bytes.shrink_to_fit();
  return std::make_shared<const std::string>(std::move(bytes));
}

std::unique_ptr<std::pmr::memory_resource> unpack_verdicts(std::string_view packed, const History& whole,
                                                           std::span<const uint32_t> reds, Verdicts& verdicts) {
  auto memory = std::make_unique<std::pmr::monotonic_buffer_resource>();
  Unpacker unpacker(packed, *memory);
  for (const uint32_t red : reds) unpacker.fill(whole, red, verdicts);
  return memory;
}

}  // namespace flakecast::verdict
