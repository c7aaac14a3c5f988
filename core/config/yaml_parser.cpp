// Builds nodes from yaml-cpp's events. Its own tree would accept duplicate keys, ignore `<<` and allow cycles.
#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cstring>
#include <flakecast/encoding.hpp>
#include <fstream>
#include <map>
#include <sstream>

#include "config/yaml_data.hpp"

namespace flakecast::config {

class YamlNode::Builder final : public YAML::EventHandler {
 public:
  explicit Builder(const std::filesystem::path& file)
      : file_(std::make_shared<std::filesystem::path>(file)), root_(Data{.file = file_}) {}

  const YamlNode& root() const { return root_; }
  YamlNode at(const YAML::Mark& mark) const { return YamlNode(start(Type::nothing, mark)); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(at(mark), anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw at(mark).error("this alias is inside the value that it refers to");
    add(anchors_.at(anchor), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Data data = start(Type::text, mark);
    data.text = value;
    data.text_bytes = value.size();
    add(YamlNode(std::move(data)), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Type::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Type::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  using Type = Data::Type;

  /// Readers copy a text once for each alias of it.
  static constexpr size_t kMostTextBytes = size_t{16} << 20;

  Data start(Type type, const YAML::Mark& mark) const { return {type, file_, mark.line + 1, mark.column + 1}; }

  static Error too_deep(const YamlNode& node) { return node.error("values nest more than {} deep", kMostDepth); }

  void open(Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() >= kMostDepth) throw too_deep(at(mark));
    open_.emplace_back(start(type, mark), anchor);
  }

  void close() {
    auto [data, anchor] = std::move(open_.back());
    open_.pop_back();
    if (data.type == Type::map) data.entries = pair_up(std::exchange(data.items, {}));
    add(YamlNode(std::move(data)), anchor);
  }

  void add(const YamlNode& node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, node);
    if (open_.empty()) {
      if (node.data_->type == Type::nothing) return;
      if (root_.data_->type != Type::nothing) throw node.error("a second document starts here; a file holds one");
      root_ = node;
      return;
    }
    Data& parent = open_.back().first;
    parent.items.push_back(node);
    parent.values += node.data_->values;
    parent.depth = std::max(parent.depth, node.data_->depth + 1);
    if (parent.depth > kMostDepth) throw too_deep(node);
    if (parent.values > kMostValues) {
      throw node.error("the file holds more than {} values once its aliases are written out", kMostValues);
    }
    parent.text_bytes += node.data_->text_bytes;
    if (parent.text_bytes > kMostTextBytes) {
      throw node.error("the file holds more than {} MiB of text once its aliases are written out, which is the limit",
                       kMostTextBytes >> 20);
    }
  }

  /// Turns alternating keys and values into entries. A map's own keys win over merged ones.
  static std::vector<Entry> pair_up(const std::vector<YamlNode>& children) {
    std::vector<Entry> entries;
    std::vector<YamlNode> merged;
    std::map<std::string_view, int> lines;
    for (size_t i = 0; i + 1 < children.size(); i += 2) {
      const YamlNode& key = children[i];
      if (!key.is_text()) throw key.error("a key must be text; quote a value that starts with {{ or [");
      if (const auto [first, added] = lines.emplace(key.text(), key.data_->line); !added) {
        throw key.error(R"(the key "{}" is already on line {})", key.text(), first->second);
      }
      YamlNode value = children[i + 1];
      // yaml-cpp places a missing value at whatever follows it.
      if (value.data_->type == Type::nothing) {
        value = YamlNode(Data{Type::nothing, key.data_->file, key.data_->line, key.data_->column});
      }
      value.key_ = key.data_;
      if (key.text() == "<<") {
        merged = value.items();
      } else {
        entries.push_back({key, value});
      }
    }
    for (const YamlNode& map : merged) {
      for (const Entry& entry : map.entries()) {
        if (lines.emplace(entry.key.text(), 0).second) entries.push_back(entry);
      }
    }
    return entries;
  }

  std::shared_ptr<const std::filesystem::path> file_;
  YamlNode root_;
  std::vector<std::pair<Data, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
};

YamlNode YamlNode::parse(const std::string& yaml, const std::filesystem::path& file) {
  // yaml-cpp yields empty documents without end at some stray characters, such as a leading comma.
  constexpr int kMostDocuments = 8;
  if (yaml.size() > kMostBytes) throw Error("{}: it is larger than {} MiB", file.string(), kMostBytes >> 20);
  // YAML takes a bare CR for a line end, and yaml-cpp does not. A text with NULs is in UTF-16 or UTF-32.
  static const RE2 line_end("\r\n?", RE2::Latin1);
  std::string text = yaml.find('\0') == std::string::npos ? yaml : to_utf8(yaml);
  RE2::GlobalReplace(&text, line_end, "\n");
  std::istringstream stream(text);
  Builder builder(file);
  try {
    YAML::Parser parser(stream);
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMostDocuments) throw Error("{}: this is not valid YAML", file.string());
    }
  } catch (const YAML::Exception& error) {
    throw builder.at(error.mark).error("this is not valid YAML: {}", error.msg);
  }
  return builder.root();
}

YamlNode YamlNode::load(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string yaml;
  std::array<char, 1 << 16> block{};
  while (stream && yaml.size() <= kMostBytes)
    yaml.append(block.data(), stream.read(block.data(), block.size()).gcount());
  if (!stream && !stream.eof()) throw Error("{}: it cannot be read: {}", file.string(), std::strerror(errno));
  return parse(yaml, file);
}

}  // namespace flakecast::config
