"""A stand-in for Slack's incoming webhooks and Web API, which enforces the documented limits."""

import json

from http_receiver import HttpReceiver, Response

TOKEN = "xoxb-stand-in-token"
HOOK_PATH = "/services/T000/B000/stand-in-hook"
CHANNEL, CHANNEL_ID = "#ci", "C0123"


def api_error(code):
    return Response(body=json.dumps({"ok": False, "error": code}))


def valid_block(block):
    text = block["text"]
    if block["type"] == "header":
        return text["type"] == "plain_text" and 0 < len(text["text"]) <= 150
    return block["type"] == "section" and 0 < len(text["text"]) <= 3000


def content_error(message):
    blocks = message.get("blocks", [])
    if not blocks and not message.get("text"):
        return "no_text"
    if len(blocks) > 50 or not all(map(valid_block, blocks)):
        return "invalid_blocks"
    return "msg_too_long" if len(message.get("text", "")) > 40_000 else None


def text_of(message):
    return "\n".join([message["text"], *(block["text"]["text"] for block in message["blocks"])])


class SlackServer(HttpReceiver):
    """`messages` is the channel as it now stands."""

    def __init__(self):
        super().__init__()
        self.messages = []
        self.webhook_options = {"webhook_url": self.url + HOOK_PATH}
        self.bot_options = {"token": TOKEN, "channel": CHANNEL, "api_url": self.url + "/api"}

    def respond(self, request):
        if not request.headers["Content-Type"].startswith("application/json"):
            return Response(400, "invalid_payload")
        if request.path.startswith("/api/"):
            return self.call(request.path.removeprefix("/api/"), request)
        if request.path != HOOK_PATH:
            return Response(404, "no_service")
        if error := content_error(request.json()):
            return Response(400, error)
        self.messages.append(request.json())
        return Response()

    def call(self, method, request):
        message = request.json()
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return api_error("invalid_auth")
        if method not in ("chat.postMessage", "chat.update"):
            return api_error("unknown_method")
        if message.get("channel") not in ([CHANNEL_ID] if method == "chat.update" else [CHANNEL, CHANNEL_ID]):
            return api_error("channel_not_found")
        if error := content_error(message):
            return api_error(error)
        if method == "chat.postMessage":
            message["ts"] = f"1772445600.{len(self.requests):04}00"
            self.messages.append(message)
        elif earlier := [posted for posted in self.messages if posted.get("ts") == message["ts"]]:
            earlier[0].update(message)
        else:
            return api_error("message_not_found")
        return Response(body=json.dumps({"ok": True, "channel": CHANNEL_ID, "ts": message["ts"]}))
