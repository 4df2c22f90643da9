"""What the relay is timed with: a model, mitmproxy, and agents that do nothing but call.

As a program, it is the agent that times calls: relaying.py MODEL_URL MITMPROXY_URL.
"""

import asyncio
import json
import os
import shlex
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import suites
from aiohttp import web

CALLS = 1000
_CURL_AGENT = """exec curl -sSf "$OPENAI_BASE_URL/chat/completions" \
-H "authorization: Bearer $OPENAI_API_KEY" -d @request.json -o /dev/null -w Done."""
_REPLY = {
    "id": "reply",
    "choices": [{"message": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 5000, "completion_tokens": 2, "total_tokens": 5002},
}


def request():
    """20 KB: a system prompt, ten tools, and ten calls with their results."""
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}}
    tools, messages = [], [{"role": "system", "content": "Be brief. " * 300}]
    messages.append({"role": "user", "content": "Where are my orders?"})
    for number in range(10):
        name, call_id = f"tool_{number}", f"call_{number}"
        tool = {"name": name, "description": "Finds an order. " * 15, "parameters": schema}
        tools.append({"type": "function", "function": tool})
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call_id, "content": "Shipped. " * 125})
    return json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()


@contextmanager
def model(seconds):
    """Gives the URL of a model that takes this long, and points both providers at it."""

    async def answer(request):
        await request.read()
        await asyncio.sleep(seconds)
        return web.json_response(_REPLY)

    async def start():
        runner = web.ServerRunner(web.Server(answer, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    loop = asyncio.new_event_loop()
    runner = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    url, before = f"http://127.0.0.1:{runner.addresses[0][1]}", dict(os.environ)
    for provider in ("OPENAI", "ANTHROPIC"):
        os.environ.update({f"{provider}_BASE_URL": url, f"{provider}_API_KEY": "made-up-key"})
    try:
        yield url
    finally:
        os.environ.clear()
        os.environ.update(before)
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextmanager
def mitmproxy(mitmdump, upstream):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mode = f"reverse:{upstream}@127.0.0.1:{port}"
    with subprocess.Popen([mitmdump, "-q", "--mode", mode, "--set", "confdir=mitm"]) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, "mitmproxy did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def added_to_a_call(evalwiz, mitmdump):
    """By command, the milliseconds that the relay adds to a call, and that mitmproxy adds."""
    Path("timed").mkdir()
    case = {"id": "timed", "input": {"messages": [{"role": "user", "content": "Go."}]}}
    case |= {"expected": {"output_contains": ["done"]}, "grading": "contains"}
    case["metadata"] = {"category": "tool_selection", "difficulty": "easy", "source": "manual"}
    Path("timed/cases.jsonl").write_text(json.dumps(case) + "\n")
    with model(0) as url, mitmproxy(mitmdump, url) as peer:
        agent = [sys.executable, __file__, url, peer]
        for name, words in [
            ("run --relay", ["run", "--relay", "--agent", shlex.join(agent)]),
            ("record", ["record", "--", *agent]),
        ]:
            done = subprocess.run([evalwiz, "--dir", "timed", *words], capture_output=True)
            assert done.returncode == 0, done.stdout + done.stderr
            relayed, direct, proxied = json.loads(Path("medians.json").read_text())
            yield name, relayed - direct, proxied - direct


def many_cases(evalwiz):
    """Two commands that run the same agent 200 times, 20 at once: evalwiz's, and xargs."""
    suites.write_suite(Path("slow"), 200)
    Path("request.json").write_bytes(request())
    Path("agent.sh").write_text(_CURL_AGENT)
    run = [evalwiz, "run", "--relay", "--agent", "sh agent.sh", "--jobs", "20", "--dir", "slow"]
    return run, ["sh", "-c", "seq 200 | xargs -P 20 -n 1 sh agent.sh"]


def relayed_cases():
    """How many of those cases got the model's reply through the relay."""
    outputs = [json.loads(path.read_text()) for path in Path("slow/outputs").glob("*.json")]
    return sum(
        (output.get("text"), output.get("tool_calls")) == ("Done.", []) for output in outputs
    )


def _time_calls(urls):
    """The median milliseconds at each URL. They take turns, so they share any noise."""
    body = request()
    routes = [(HTTPConnection(url.netloc), url.path, []) for url in map(urlsplit, urls)]
    for _ in range(CALLS):
        for connection, path, times in routes:
            start = time.perf_counter()
            connection.request("POST", f"{path}/chat/completions", body)
            assert json.load(connection.getresponse()) == _REPLY
            times.append(time.perf_counter() - start)
    return [statistics.median(times) * 1000 for _, _, times in routes]


if __name__ == "__main__":
    medians = _time_calls([os.environ["OPENAI_BASE_URL"], *sys.argv[1:]])
    Path("medians.json").write_text(json.dumps(medians))
    print("done")
