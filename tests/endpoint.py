"""An OpenAI-compatible endpoint on loopback, whose replies a test scripts."""

import base64
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP response. A body that is not text or bytes is sent as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: float = 0
    """Seconds between one byte of the body and the next."""

    def data(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


def completion(content, finish_reason="stop", usage=None, **message):
    """The body of a chat completion."""
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return {"id": "scripted", "object": "chat.completion", "model": "scripted", "choices": [choice], "usage": usage}


def prompt(request):
    """All that a request's messages say."""
    return "\n".join(part["text"] for part in _parts(request) if part["type"] == "text")


def images(request):
    """The bytes of each picture in a request."""
    urls = [part["image_url"]["url"] for part in _parts(request) if part["type"] == "image_url"]
    return [base64.b64decode(url.removeprefix("data:image/png;base64,")) for url in urls]


def _parts(request):
    for message in request["messages"]:
        if isinstance(message["content"], str):
            yield {"type": "text", "text": message["content"]}
        else:
            yield from message["content"]


def reply_name(request):
    """The name of the class that a request wants its reply in."""
    return request["response_format"]["json_schema"]["name"]


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Endpoint:
    """`script(request_body)` returns the reply's content, as a dict or as text, or else a `Raw` response.

    An exception in the script is raised again when the `with` block ends.
    """

    def __init__(self, script):
        self.script = script
        self.requests = []
        self.headers = []
        self.closing = threading.Event()
        self._errors = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, "BOYSCOUT_MODEL": "scripted"}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def respond(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
        try:
            reply = self.script(request)
        except Exception as error:
            self._errors.append(error)
            return Raw(424, {"error": {"message": f"the script raised {error!r}"}})
        if isinstance(reply, Raw):
            return reply
        content = reply if isinstance(reply, str) else json.dumps(reply)
        usage = {"prompt_tokens": len(prompt(request)) // 3, "completion_tokens": len(content) // 3}
        return Raw(200, completion(content, usage=usage))


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server.endpoint
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = endpoint.respond(request, self.headers)
        # A client that has given up has closed the connection.
        with suppress(OSError):
            if not endpoint.closing.wait(response.delay):
                self._send(response, endpoint.closing)

    def _send(self, response, closing):
        data = response.data()
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        step = 1 if response.trickle else max(1, len(data))
        for start in range(0, len(data), step):
            self.wfile.write(data[start : start + step])
            if closing.wait(response.trickle):
                return

    def log_message(self, *_):
        pass
