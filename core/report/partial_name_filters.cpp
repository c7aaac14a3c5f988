#include "report/partial_name_filters.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <flakecast/text.hpp>
#include <set>

namespace flakecast::report {
namespace {

/// A pattern for just this text, in Go, JavaScript and Java. It has hexadecimal escapes, since the runners split their
/// arguments at characters such as `/`, `,` and `#`, whether a backslash comes before them or not.
std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const unsigned char c : text) {
    if (c >= 0x80 || std::isalnum(c) || c == '_' || c == ' ') {
      pattern += static_cast<char>(c);
    } else {
      pattern += c == '.' ? R"(\.)" : fmt::format(R"(\x{:02x})", c);
    }
  }
  return boost::replace_all_copy(pattern, kMaskedId, ".+");
}

/// Sorted, and without those that are empty.
template <class Convert>
std::set<std::string> converted(std::span<const std::string> tests, Convert convert) {
  std::set<std::string> texts;
  for (const std::string& test : tests) texts.insert(convert(test));
  texts.erase("");
  return texts;
}

const RE2& go_name() {
  static const RE2 name(R"((?:(\S*?)\.)?((?:Test|Example|Fuzz|Benchmark)[^./\s]*(?:/.*)?))");
  return name;
}

/// A report names a file before the titles where two files have the same ones.
std::string jest_titles(std::string_view test) {
  static const RE2 file(R"(^\S+\.[cm]?[jt]sx? / )");
  std::string titles(test);
  RE2::Replace(&titles, file, "");
  return titles;
}

struct JavaName {
  std::string type{};
  std::string method{};  ///< with the parameters of JUnit 4, which can be selected, and without those of JUnit 5
};

/// Empty for a name that shows no method, such as a display name.
JavaName java_name(std::string_view test) {
  static const RE2 form(
      R"((?s)((?:[\pL\pN_$]+\.)*[\pL\pN_$]+)\.([\pL_$][\pL\pN_$]*(?:\[.*\])?)(?:[({].*[)}](?:\[.*)?)?)");
  JavaName name;
  return RE2::FullMatch(test, form, &name.type, &name.method) ? name : JavaName();
}

std::string groovy_text(std::string_view text) {
  std::string quoted = "'";
  for (const unsigned char c : text) {
    if (c == '\\' || c == '\'') quoted += '\\';
    quoted += c < ' ' ? fmt::format(R"(\{:03o})", c) : std::string(1, static_cast<char>(c));
  }
  return quoted + "'";
}

constexpr std::string_view kGradleScript =
    R"(// The quarantined tests, from `flakecast quarantine`. Load it with `gradle --init-script FILE`.
def quarantined = [
{}]
allprojects {{
    tasks.withType(Test).configureEach {{ task ->
        task.filter.failOnNoMatchingTests = false
        {}
    }}
}})";

}  // namespace

std::string go_package_of(std::string_view test) {
  std::string package;
  return RE2::FullMatch(test, go_name(), &package) ? package : "";
}

std::string go_selector(std::string_view test) {
  std::string path;
  return RE2::FullMatch(test, go_name(), nullptr, &path) ? path : "";
}

std::string go_pattern(std::span<const std::string> tests, Keeping /*keeping*/) {
  // Go takes the first alternative that fits, so a parent must come before its subtests, as it does when sorted.
  const std::set<std::string> patterns = converted(tests, [](std::string_view test) {
    const std::string path = go_selector(test);
    return path.empty() ? path : "^" + boost::replace_all_copy(literal_pattern(path), R"(\x2f)", "$/^") + "$";
  });
  return patterns.empty() ? "^$" : fmt::format("{}", fmt::join(patterns, "|"));
}

std::string jest_selector(std::string_view test) { return to_lower(jest_titles(test)); }

std::string jest_pattern(std::span<const std::string> tests, Keeping keeping) {
  const auto patterns = converted(tests, [](std::string_view test) { return literal_pattern(jest_titles(test)); });
  if (patterns.empty()) return keeping == Keeping::only ? "(?!)" : "^";
  return fmt::format("^(?{}(?:{})$)", keeping == Keeping::only ? '=' : '!', fmt::join(patterns, "|"));
}

std::string playwright_selector(std::string_view test) {
  static const RE2 tags(R"((?: @\S+)*( ›|$))");
  std::string words(test);
  RE2::GlobalReplace(&words, tags, "");
  return words;
}

std::string playwright_pattern(std::span<const std::string> tests, Keeping /*keeping*/) {
  // It matches the project, the file and the titles, each followed by its tags, with spaces between them.
  static constexpr std::string_view kTags = R"((?: @\S+)*)";
  const auto patterns = converted(
      tests, [](std::string_view test) { return boost::replace_all_copy(literal_pattern(test), " ›", kTags); });
  // Without the slashes it would ignore case.
  return patterns.empty() ? "/(?!)/" : fmt::format("/(?:^| )(?:{}){}$/", fmt::join(patterns, "|"), kTags);
}

std::string java_selector(std::string_view test) {
  const JavaName name = java_name(test);
  return name.type.empty() ? "" : name.type + "." + name.method;
}

std::string gradle_script(std::span<const std::string> tests, Keeping keeping) {
  std::string lines;
  for (const std::string& test : converted(tests, java_selector))
    lines += fmt::format("    {},\n", groovy_text(boost::replace_all_copy(test, kMaskedId, "*")));
  // With nothing to include, Gradle would run everything.
  return fmt::format(kGradleScript, lines,
                     keeping == Keeping::only
                         ? "(quarantined ?: ['no.such.Test']).each { task.filter.includeTestsMatching(it) }"
                         : "quarantined.each { task.filter.excludeTestsMatching(it) }");
}

std::string maven_pattern(std::span<const std::string> tests, Keeping keeping) {
  const bool only = keeping == Keeping::only;
  const auto patterns = converted(tests, [&](std::string_view test) {
    const JavaName name = java_name(test);
    if (name.type.empty()) return std::string();
    return fmt::format("{}%regex[{}\\.class#{}]", only ? "" : "!",
                       boost::replace_all_copy(literal_pattern(name.type), R"(\.)", "."), literal_pattern(name.method));
  });
  if (only) return patterns.empty() ? "no.such.Test" : fmt::format("{}", fmt::join(patterns, ","));
  // -Dtest replaces Surefire's default includes, so they are repeated.
  return fmt::format("Test*,*Test,*Tests,*TestCase{}{}", patterns.empty() ? "" : ",", fmt::join(patterns, ","));
}

}  // namespace flakecast::report
