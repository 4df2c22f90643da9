"""Agents on the real SDKs, which know nothing of evalwiz: `agents.py STYLE[+stream] PROMPT...`."""

import json
import os
import sys

SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}
NAMES = ("refund", "lookup")


class Shop:
    def __init__(self, style, variables):
        self.style, _, self.stream = style.partition("+")
        self.variables, self.ran, self.history, self.previous = variables, [], [], None

    def run(self, name, arguments):
        self.ran.append(name)
        return "Error: card expired" if name == "refund" else f"order {arguments['order']}: paid"

    def client(self, make, provider):
        url, key = (self.variables[f"{provider}_{name}"] for name in ("BASE_URL", "API_KEY"))
        return make(base_url=url, api_key=key)

    def ask(self, prompt):
        self.history.append({"role": "user", "content": prompt})
        if self.style == "pydantic":
            return self.pydantic(prompt)
        step = {"chat": self.chat, "messages": self.messages, "thread": self.messages}
        while (answer := step.get(self.style, self.responses)()) is None:
            pass
        return answer

    def chat(self):
        import openai

        api = self.client(openai.OpenAI, "OPENAI").chat.completions
        tools = [{"type": "function", "function": {"name": n, "parameters": SCHEMA}} for n in NAMES]
        request = {"model": "m", "messages": self.history, "tools": tools}
        if self.stream:
            with api.stream(**request) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = api.create(**request).choices[0].message
        self.history.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls or []:
            result = self.run(call.function.name, json.loads(call.function.arguments))
            self.history.append({"role": "tool", "tool_call_id": call.id, "content": result})
        return None if message.tool_calls else message.content

    def responses(self):
        import openai

        api = self.client(openai.OpenAI, "OPENAI").responses
        tools = [{"type": "function", "name": name, "parameters": SCHEMA} for name in NAMES]
        request = {"model": "m", "input": self.history, "tools": tools}
        if self.style == "conversation":
            request["conversation"] = "conv_1"
        elif self.previous:
            request["previous_response_id"] = self.previous
        if self.stream:
            with api.stream(**request) as stream:
                reply = stream.get_final_response()
        else:
            reply = api.create(**request)
        if self.style == "references":
            self.history += [{"type": "item_reference", "id": item.id} for item in reply.output]
        elif self.style == "responses":
            self.history += [item.model_dump(exclude_none=True) for item in reply.output]
        else:
            self.history, self.previous = [], reply.id
        calls = [item for item in reply.output if item.type == "function_call"]
        for call in calls:
            result = {"output": self.run(call.name, json.loads(call.arguments))}
            self.history.append({"type": "function_call_output", "call_id": call.call_id} | result)
        return None if calls else reply.output_text

    def messages(self):
        """Anthropic's tool runner, with the history in the request or on the server."""
        import anthropic

        @anthropic.beta_tool
        def refund(order: int) -> str:
            """Refund an order."""
            return self.run("refund", {"order": order})

        @anthropic.beta_tool
        def lookup(order: int) -> str:
            """Find an order."""
            return self.run("lookup", {"order": order})

        runner = self.client(anthropic.Anthropic, "ANTHROPIC").beta.messages.tool_runner(
            model="m",
            max_tokens=99,
            messages=self.history,
            tools=[refund, lookup],
            stream=bool(self.stream),
            **({} if self.style == "thread" else {"thread": False}),
        )
        for step in runner:
            reply = step.get_final_message() if self.stream else step
            blocks = [block.to_dict() for block in reply.content]
            self.history.append({"role": "assistant", "content": blocks})
            if results := runner.generate_tool_call_response():
                self.history.append(results)
        return reply.content[-1].text

    def pydantic(self, prompt):
        from pydantic import BaseModel
        from pydantic_ai import Agent

        class Outcome(BaseModel):
            note: str

        agent = Agent("openai-responses:m", output_type=Outcome)

        @agent.tool_plain
        def refund(order: int) -> str:
            """Refund an order."""
            return self.run("refund", {"order": order})

        return agent.run_sync(prompt).output.note


if __name__ == "__main__":
    os.environ |= {"PYDANTIC_AI_NO_BANNER": "1", "PYDANTIC_AI_NO_VERSION_CHECK": "1"}
    shop = Shop(sys.argv[1], os.environ)
    answers = [shop.ask(prompt) for prompt in sys.argv[2:]]
    print(json.dumps({"answers": answers, "ran": shop.ran}))
