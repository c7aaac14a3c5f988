#include "html_limits.hpp"

#include <re2/re2.h>

#include <ctime>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <unordered_map>
#include <vector>

namespace flakecast::pages {
namespace {

constexpr size_t kDeepestElement = 2'000;
constexpr size_t kMostAttributes = 10'000;
constexpr size_t kMostTreeBytes = size_t{256} << 20;
constexpr std::chrono::seconds kLongestParse{3};
/// Before each allocation stands its size. Nothing of Gumbo's needs a wider alignment.
constexpr size_t kSizeBytes = sizeof(size_t);

std::chrono::nanoseconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// Gumbo compares each attribute with all the earlier ones of its tag.
void check_attributes(re2::StringPiece rest) {
  static const RE2 attribute(R"([^\s=/]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S*))?)", RE2::Latin1);
  if (rest.size() <= 2 * kMostAttributes) return;
  for (size_t count = 0; RE2::FindAndConsume(&rest, attribute);) {
    if (++count > kMostAttributes)
      throw Error("an element has more than {} attributes, which is the limit", with_commas(kMostAttributes));
  }
}

/// Gumbo searches the open elements at most tags. A closing tag that matches none of them closes nothing.
class OpenElements {
 public:
  void open(const std::string& name) {
    ++*stack_.emplace_back(&counts_[name]);
    if (stack_.size() > kDeepestElement)
      throw Error("its elements nest more than {} deep, which is the limit", kDeepestElement);
  }

  void close(const std::string& name) {
    const auto found = counts_.find(name);
    if (found == counts_.end() || found->second == 0) return;
    for (const size_t before = found->second; found->second == before; stack_.pop_back()) --*stack_.back();
  }

 private:
  std::unordered_map<std::string, size_t> counts_;  ///< by name
  std::vector<size_t*> stack_;
};

/// An estimate, which refuses the plain cases at once and by their cause. The limits on the parse catch the others.
void check_tags(std::string_view html) {
  static const RE2 needs_no_end("area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr",
                                RE2::Latin1);
  OpenElements elements;
  for (size_t start = html.find('<'); start != std::string_view::npos;) {
    const size_t end = html.find_first_of("<>", start + 1);
    if (end == std::string_view::npos) return;
    std::string_view tag = html.substr(start + 1, end - start - 1);
    start = html.find('<', end);
    const bool closes = tag.starts_with('/');
    tag.remove_prefix(closes);
    const std::string name = to_lower(tag.substr(0, tag.find_first_of(" \t\r\n/")));
    if (html[end] != '>' || name.empty() || name[0] < 'a' || name[0] > 'z') continue;
    check_attributes({tag.data() + name.size(), tag.size() - name.size()});
    if (closes) {
      elements.close(name);
    } else if (!tag.ends_with('/') && !RE2::FullMatch(name, needs_no_end)) {
      elements.open(name);
    }
  }
}

}  // namespace

const GumboOutput* LimitedParser::parse(std::string_view html) {
  check_tags(html);
  deadline_ = thread_time() + kLongestParse;
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  options.userdata = this;
  options.allocator = [](void* self, size_t size) { return static_cast<LimitedParser*>(self)->allocate(size); };
  options.deallocator = [](void* self, void* memory) { static_cast<LimitedParser*>(self)->deallocate(memory); };
  return gumbo_parse_with_options(&options, html.data(), html.size());
}

/// Gumbo allocates at every tag, cannot be told to stop, and holds nothing but this memory. So the error is thrown
/// through it.
void* LimitedParser::allocate(size_t size) {
  bytes_ += size + kSizeBytes;
  if (bytes_ > kMostTreeBytes)
    throw Error("its elements take more than {} MiB of memory, which is the limit", kMostTreeBytes >> 20);
  if (++allocations_ % 1024 == 0 && thread_time() > deadline_)
    throw Error("parsing it takes more than {} s of processor time, which is the limit", kLongestParse.count());
  auto* block = static_cast<size_t*>(pool_.allocate(size + kSizeBytes, kSizeBytes));
  *block = size + kSizeBytes;
  return block + 1;
}

void LimitedParser::deallocate(void* memory) {
  if (!memory) return;
  size_t* block = static_cast<size_t*>(memory) - 1;
  bytes_ -= *block;
  pool_.deallocate(block, *block, kSizeBytes);
}

}  // namespace flakecast::pages
