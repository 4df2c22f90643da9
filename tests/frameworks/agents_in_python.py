"""One small agent on each Python framework: `agents_in_python.py FRAMEWORK PROMPT`.

BREAK=steps limits its loop to one step, and BREAK=dispatch makes every call of a tool raise.
"""

import os
import sys
from pathlib import Path

INSTRUCTIONS = Path("instructions.txt").read_text()
STEPS = 1 if os.environ.get("BREAK") == "steps" else 10


def ran(name):
    if os.environ.get("BREAK") == "dispatch":
        raise RuntimeError(f"no handler for {name}")
    with open("ran", "a") as file:
        file.write(f"{name} ")


def lookup(order: int) -> str:
    """Find an order."""
    ran("lookup")
    return "1 lamp, 40 EUR"


def refund(order: int) -> str:
    """Pay an order back."""
    ran("refund")
    return "Error: card expired"


def pydantic_ai(prompt):
    from pydantic_ai import Agent, UsageLimits

    agent = Agent("openai:m", instructions=INSTRUCTIONS, tools=[lookup, refund])
    return agent.run_sync(prompt, usage_limits=UsageLimits(request_limit=STEPS)).output


def openai_agents(prompt):
    from agents import Agent, Runner, function_tool

    tools = [function_tool(lookup), function_tool(refund)]
    agent = Agent("Shop", instructions=INSTRUCTIONS, tools=tools, model="m")
    return Runner.run_sync(agent, prompt, max_turns=STEPS).final_output


def langgraph(prompt):
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelCallLimitMiddleware

    limit = ModelCallLimitMiddleware(run_limit=STEPS)
    agent = create_agent(
        "openai:m", [lookup, refund], system_prompt=INSTRUCTIONS, middleware=[limit]
    )
    return agent.invoke({"messages": [("user", prompt)]})["messages"][-1].text


def anthropic(prompt):
    from anthropic import Anthropic, beta_tool

    runner = Anthropic().beta.messages.tool_runner(
        model="m",
        max_tokens=999,
        system=INSTRUCTIONS,
        messages=[{"role": "user", "content": prompt}],
        tools=[beta_tool(lookup), beta_tool(refund)],
        max_iterations=STEPS,
    )
    return "".join(block.text for block in runner.until_done().content if block.type == "text")


print(globals()[sys.argv[1]](sys.argv[2]))
