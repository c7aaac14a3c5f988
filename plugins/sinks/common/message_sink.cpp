#include "common/message_sink.hpp"

namespace flakecast::sinks {

Delivery MessageSink::deliver(std::string_view envelope, std::string_view receipt, const Host& host) {
  Delivery delivery;
  std::optional<Message> message;
  try {
    message = read_message(envelope);
    delivery = send(*message, receipt, host);
  } catch (const HttpError& error) {
    delivery = {error.transient() ? Delivery::Answer::later : Delivery::Answer::never, error.what()};
  } catch (const std::exception& error) {
    delivery = {message ? Delivery::Answer::later : Delivery::Answer::never, error.what()};
  }
  if (delivery.receipt.empty()) delivery.receipt = receipt;
  return delivery;
}

HttpRequest json_post(const Options& options, const std::string& url_option, const HttpHeaders& headers) {
  HttpRequest request{.method = "POST", .url = options.text(url_option), .headers = headers};
  if (!is_http_url(request.url)) throw Error(R"("{}" must be an http or https URL)", url_option);
  check_headers(headers);
  request.headers.emplace("Content-Type", "application/json; charset=utf-8");
  return request;
}

Delivery answer_for(const HttpResponse& response) {
  if (response.ok()) return {};
  const bool redirect = response.status / 100 == 3;
  return {.answer = response.transient() ? Delivery::Answer::later : Delivery::Answer::never,
          .reason = fmt::format("the server answered HTTP {}{}", response.status,
                                redirect ? ", a redirect, which is not followed: configure the final address" : ""),
          .retry_after_s = response.retry_after_s()};
}

Delivery answer_for_own_server(const HttpResponse& response) {
  Delivery delivery = answer_for(response);
  const int status = response.status;
  if (status / 100 == 3 || status == 401 || status == 403 || status == 404) delivery.answer = Delivery::Answer::later;
  return delivery;
}

}  // namespace flakecast::sinks
