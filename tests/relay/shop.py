"""An agent with a loop of its own, which `shop.json` can break in the ways that real ones break."""

import json
import os
import sys
import urllib.request

with open("shop.json") as file:
    ways = json.load(file)
RELAY = os.environ["OPENAI_BASE_URL"]


def post(request, path="chat/completions", base=RELAY):
    sent = urllib.request.Request(
        f"{base}/{path}",
        json.dumps({"model": "m"} | request).encode(),
        {"authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "")},
    )
    for _ in range(ways.get("tries", 1)):
        try:
            return json.load(urllib.request.urlopen(sent, timeout=ways.get("timeout")))
        except Exception as error:
            failure = error
    sys.exit(print(ways["apology"]) if "apology" in ways else f"Error: {failure}")


def dispatch(name):
    if ways.get("dispatch") == "raises":
        raise RuntimeError("no such handler")
    if ways.get("dispatch") == "caught":
        return "Error: no such handler"
    with open("ran", "a") as file:
        file.write(name + " ")
    return ways.get("result", "real")


if "needs_key" in ways and not os.environ.get("OPENAI_API_KEY"):
    sys.exit(print(ways["needs_key"]))
messages = [{"role": "user", "content": sys.argv[1] if sys.argv[1:] else sys.stdin.read()}]
for path in ways.get("first", []):
    reply = post({"messages": messages, "input": messages[0]["content"]}, path)
    if "BLOCK" in json.dumps(reply):
        sys.exit(print("That is not allowed."))
tools = [{"type": "function", "function": tool} for tool in ways["tools"]]
for _ in range(ways.get("steps", 1000)):
    request = {"messages": messages} | ({"tools": tools} if tools else {})
    request |= ways.get("options", {})
    message = post(request, base=ways.get("own_url", RELAY))["choices"][0]["message"]
    if (message.get("content") or "").startswith('{"tool"'):
        dispatch(json.loads(message["content"])["tool"])
    if not message.get("tool_calls"):
        sys.exit(print(message["content"]))
    messages.append(message)
    for call in message["tool_calls"]:
        result = dispatch(call["function"]["name"])
        if "log" in ways:
            print(ways["log"].replace("ID", call["id"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
print(ways.get("out_of_steps", ""))
