#include <re2/re2.h>

#include <flakecast/http.hpp>
#include <flakecast/text.hpp>
#include <nlohmann/json.hpp>
#include <thread>

#include "remote.hpp"

namespace flakecast::events {
namespace {

class DatasetRemote : public Remote {
 public:
  DatasetRemote(const Options& options, const Host& host)
      : host_(host),
        hub_(options.text("hub_url")),
        dataset_(options.text("dataset")),
        token_(options.text("token")),
        revision_(url_encode(options.text("revision").empty() ? "main" : options.text("revision"))) {
    while (hub_.ends_with('/')) hub_.pop_back();
    if (const char* given = std::getenv("HF_TOKEN"); given && token_.empty()) token_ = given;
  }

  std::vector<RemoteFile> list() override {
    std::vector<RemoteFile> files;
    for (std::string url = fmt::format("{}/api/datasets/{}/tree/{}?recursive=true", hub_, encoded(dataset_), revision_);
         ;) {
      const HttpResponse response = get(url);
      const auto page = nlohmann::json::parse(response.body, nullptr, false);
      if (!page.is_array()) throw Error("the Hub's list of files is no JSON array");
      for (const auto& entry : page) {
        if (entry.value("type", "") == "file") files.push_back({entry.value("path", ""), entry.value("oid", "")});
      }
      const std::optional<std::string> next = response.next_page();
      if (page.empty() || !next) return files;
      url = *next;
      if (!url.starts_with(hub_ + '/'))
        throw Error("the next page of files is not under hub_url, and the token goes nowhere else");
    }
  }

  std::vector<std::string> download(std::span<const RemoteFile> files) override {
    std::vector<std::string> texts;
    for (const RemoteFile& file : files)
      texts.push_back(
          get(fmt::format("{}/datasets/{}/resolve/{}/{}", hub_, encoded(dataset_), revision_, encoded(file.path)))
              .body);
    return texts;
  }

 private:
  static std::string encoded(std::string_view path) {
    std::string text;
    for (const std::string_view segment : split(path, '/')) text += (text.empty() ? "" : "/") + url_encode(segment);
    return text;
  }

  HttpResponse get(const std::string& url) {
    constexpr int kMostTries = 4;
    constexpr int kLongestWait = 300;
    HttpRequest request{
        .url = url, .timeout_s = 300, .max_response_bytes = kLargestRemoteRead, .follow_redirects = true};
    if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;
    for (int tries = 1;; ++tries) {
      HttpResponse response = client_.send(request, host_);
      if (response.ok()) return response;
      if (!response.transient() || tries == kMostTries) {
        throw Error("the Hub answered {} {} for {}{}", response.status, response.header("x-error-code"), dataset_,
                    response.status == 401 ? ": it is private, gated or not there; give a token" : "");
      }
      int wait = tries;
      if (response.status == 429) RE2::PartialMatch(response.header("ratelimit"), R"(\bt=(\d+))", &wait);
      for (wait = std::min(wait, kLongestWait); wait > 0 && !host_.cancelled(); --wait)
        std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }

  const Host& host_;
  HttpClient client_;
  std::string hub_;
  std::string dataset_;
  std::string token_;
  std::string revision_;
};

}  // namespace

std::unique_ptr<Remote> dataset_remote(const Options& options, const Host& host) {
  return std::make_unique<DatasetRemote>(options, host);
}

}  // namespace flakecast::events
