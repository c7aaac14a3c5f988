#include "api.hpp"

#include <charconv>
#include <ctime>
#include <flakecast/text.hpp>
#include <thread>

namespace flakecast::github {
namespace {

constexpr int kMostTries = 5;
constexpr size_t kLargestPage = 64 << 20;
constexpr size_t kMostPages = 500;

std::optional<int64_t> number_in(const std::string& text) {
  int64_t number = 0;
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() ? std::optional(number)
                                                                                           : std::nullopt;
}

std::string describe_refusal(const HttpResponse& response) {
  const std::string said = shorten(text_at(Json::parse(response.body, nullptr, false), "message"), 200);
  std::string reason = fmt::format("GitHub answered {}{}{}", response.status, said.empty() ? "" : ": ", said);
  const std::string needed = response.header("x-accepted-github-permissions");
  if (response.status == 403 && !needed.empty()) reason += fmt::format("; the token needs the permission {}", needed);
  return reason;
}

}  // namespace

std::vector<Option> Api::access_options() {
  return {{.name = "token", .help = "By default GITHUB_TOKEN or GH_TOKEN", .secret = true},
          {"token_command", OptionType::list, "",
           "A program and its arguments that print a token; run again when that expires"},
          {"api_url", OptionType::text, "", "For GitHub Enterprise; by default GITHUB_API_URL, or github.com's"}};
}

Api::Api(const Options& options, const Host& host)
    : host_(host),
      address_(options.text("api_url")),
      token_(options),
      parallel_(std::clamp<int64_t>(options.integer("parallel"), 1, 16)),
      longest_wait_(options.duration("longest_wait")) {
  if (const char* given = std::getenv("GITHUB_API_URL"); address_.empty())
    address_ = given && *given ? given : "https://api.github.com";
  while (address_.ends_with('/')) address_.pop_back();
  if (!is_http_url(address_)) throw Error("api_url is no http or https address");
}

std::optional<Time> Api::limit_wait(const HttpResponse& response, int times_limited) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (response.retry_after_s()) return response.retry_after_s();
  if (response.header("x-ratelimit-remaining") == "0") {
    return std::max<Time>(1, number_in(response.header("x-ratelimit-reset")).value_or(0) - std::time(nullptr) + 1);
  }
  const bool secondary = response.status == 429 || response.body.find("secondary rate limit") != std::string::npos;
  return secondary ? std::optional(kMinute << times_limited) : std::nullopt;
}

void Api::pause_for(Time wait) {
  paused_until_ = std::max<Time>(paused_until_, std::time(nullptr) + wait);
  if (wait >= 10 && wait <= longest_wait_)
    host_.info(fmt::format("waiting {} for GitHub's rate limit", format_duration(wait)));
}

void Api::wait_for_turn() const {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (host_.cancelled()) throw Halt("the scan was stopped");
    const Time left = paused_until_ - std::time(nullptr);
    if (left < 0) return;
    if (left > longest_wait_) throw Halt("GitHub's rate limit is used up until {} UTC", format_minute(paused_until_));
  }
}

HttpResponse Api::send_once(const HttpRequest& request) {
  // libcurl sends a request again if a connection that it reused is dropped, which would do a write twice.
  if (request.method != "GET") return HttpClient().send(request, host_);
  std::unique_lock lock(mutex_);
  if (idle_clients_.empty()) idle_clients_.emplace_back();
  HttpClient client = std::move(idle_clients_.back());
  idle_clients_.pop_back();
  lock.unlock();
  HttpResponse response = client.send(request, host_);
  lock.lock();
  idle_clients_.push_back(std::move(client));
  if (const auto remaining = number_in(response.header("x-ratelimit-remaining"))) remaining_ = *remaining;
  return response;
}

HttpRequest Api::request_for(const std::string& path, size_t limit) const {
  return {.url = address_ + path,
          .headers = {{"Accept", "application/vnd.github+json"},
                      {"User-Agent", "flakecast"},
                      {"X-GitHub-Api-Version", "2022-11-28"}},
          .timeout_s = 2 * kMinute,
          .max_response_bytes = limit,
          .follow_redirects = true};
}

HttpResponse Api::send(HttpRequest request) {
  const int most_tries = request.method == "GET" ? kMostTries : 1;
  for (int tries = 1, times_limited = 0;; ++tries) {
    wait_for_turn();
    const std::string token = token_.get();
    if (!token.empty()) request.headers["Authorization"] = "Bearer " + token;
    try {
      HttpResponse response = send_once(request);
      if (response.ok() || response.status == 304) return response;
      if (const std::optional<Time> wait = limit_wait(response, times_limited)) {
        if (++times_limited > kMostTries) throw Halt("GitHub's rate limit keeps refusing requests");
        pause_for(*wait);
        continue;
      }
      if (response.status == 401 && (tries >= kMostTries || !token_.renew(token)))
        throw Halt("{}{}", describe_refusal(response), token_advice(response.status));
      if (response.status != 401 && (!response.transient() || tries >= most_tries))
        throw Refusal(response.status, describe_refusal(response));
    } catch (const HttpError& error) {
      if (!error.transient() && !host_.cancelled()) throw Refusal(0, error.what());
      if (tries >= most_tries) throw Halt("GitHub cannot be reached: {}", error.what());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(25 << (2 * std::min(tries - 1, 3))));
  }
}

std::string Api::path_of_next(const HttpResponse& response) const {
  const std::optional<std::string> url = response.next_page();
  if (!url) return {};
  if (!url->starts_with(address_ + "/"))
    throw Refusal(0, "the next page is not under api_url, and the token goes nowhere else");
  return url->substr(address_.size());
}

Page Api::page(const std::string& path, const std::string& etag) {
  HttpRequest request = request_for(path, kLargestPage);
  if (!etag.empty()) request.headers["If-None-Match"] = etag;
  const HttpResponse response = send(std::move(request));
  if (response.status == 304) return {.unchanged = true};
  Page page{false, Json::parse(response.body, nullptr, false), response.header("etag"), path_of_next(response)};
  if (!page.body.is_structured()) throw Refusal(0, "the answer is no JSON: is api_url the address of GitHub's API?");
  return page;
}

Json Api::list(std::string path, const std::string& key) {
  Json items = Json::array();
  for (size_t pages = 0; !path.empty(); ++pages) {
    if (pages == kMostPages) throw Refusal(0, fmt::format("a list has more than the limit of {} pages", kMostPages));
    const Page one = page(path);
    for (const Json& item : key.empty() ? one.body : at(one.body, key)) items.push_back(item);
    path = one.next;
  }
  return items;
}

std::string Api::download(const std::string& path, size_t limit) { return send(request_for(path, limit)).body; }

Json Api::write(const std::string& method, const std::string& path, const Json& body) {
  HttpRequest request = request_for(path, kLargestPage);
  request.method = method;
  request.body = dumped(body);
  request.headers["Content-Type"] = "application/json";
  request.follow_redirects = false;  // which would turn it into a GET
  return Json::parse(send(std::move(request)).body, nullptr, false);
}

void Api::in_parallel(size_t count, const std::function<void(size_t)>& work) const {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  {
    std::vector<std::jthread> threads(std::min(parallel_, count));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        try {
          for (size_t index = next++; index < count; index = next++) work(index);
        } catch (...) {
          next = count;
          std::call_once(failed, [&] { failure = std::current_exception(); });
        }
      });
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::string Api::token_advice(int status) {
  if (status != 401 && status != 404) return {};
  if (token_.get().empty()) return "; no token was found, and what is private needs one: set GITHUB_TOKEN";
  return status == 401 ? "; check the token" : "; if it is private, the token needs the permission actions=read on it";
}

std::string Api::quota() const { return remaining_ < 0 ? "" : counted(remaining_, "request") + " left"; }

}  // namespace flakecast::github
