"""Seeded data to time evalwiz on."""

import json
import random

TOOLS = ["query", "add_transactions", "validate", "read", "write", "edit", "update_memory"]
_VERBS = ["Show", "Add", "Find", "Check", "Move", "Sum up", "What about", "Explain", "List", "Fix"]
_SYLLABLES = [a + b for a in "bcdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el")]


def cases(count, seed=7):
    """One-turn cases, each with a required tool, a forbidden tool, a substring and a rubric."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(3000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    pool = iter(rng.choices(words, weights, k=count * 14))
    for number in range(count):
        topic = [next(pool) for _ in range(rng.randint(3, 14))]
        yield {
            "id": f"tool-selection-{topic[0]}-{number:06}",
            "input": {
                "messages": [
                    {"role": "user", "content": f"{rng.choice(_VERBS)} my {' '.join(topic)}"}
                ]
            },
            "expected": {
                "tools_called": [rng.choice(TOOLS)],
                "tools_not_called": ["bash"],
                "output_contains": [topic[1]],
                "rubric": f"Reports the {topic[1]} of {topic[2]} from the ledger.",
            },
            "grading": "rubric",
            "metadata": {
                "category": "tool_selection",
                "tags": topic[:2],
                "difficulty": "easy",
                "source": "manual",
            },
        }


def write_suite(folder, count):
    """The cases, with stored outputs of which every tenth calls the forbidden tool."""
    (folder / "outputs").mkdir(parents=True)
    (folder / "tools.json").write_text(json.dumps([*TOOLS, "bash"]))
    with (folder / "cases.jsonl").open("w") as file:
        for number, case in enumerate(cases(count)):
            print(json.dumps(case), file=file)
            expected = case["expected"]
            names = expected["tools_called"] + ["bash"] * (number % 10 == 0)
            output = {
                "text": f"Here is the {expected['output_contains'][0]} that you asked for.",
                "tool_calls": [
                    {"name": name, "arguments": {"account": "Assets"}} for name in names
                ],
            }
            (folder / "outputs" / f"{case['id']}.json").write_text(json.dumps(output))


def write_transcript(path, size, session="session"):
    """A Claude Code transcript of about `size` bytes, in which one call in fifty fails."""
    rng = random.Random(session)
    with path.open("w") as file:

        def line(role, content):
            entry = {
                "type": role,
                "sessionId": session,
                "uuid": f"{rng.getrandbits(128):x}",
                "parentUuid": None,
            }
            message = {"id": entry["uuid"], "role": role, "content": content}
            print(
                json.dumps(entry | {"timestamp": "2026-06-01T09:30:00Z", "message": message}),
                file=file,
            )

        for number, case in enumerate(cases(size // 4000 + 1, session)):
            prompt = case["input"]["messages"][0]["content"]
            line("user", prompt)
            for call in range(5):
                id, failed = f"call{number}-{call}", rng.random() < 0.02
                line(
                    "assistant",
                    [
                        {
                            "type": "tool_use",
                            "id": id,
                            "name": rng.choice(TOOLS),
                            "input": {"path": id},
                        }
                    ],
                )
                result = (
                    f"No file {rng.choice(_SYLLABLES)}"
                    if failed
                    else f"{prompt}\n" * rng.randint(1, 30)
                )
                line(
                    "user",
                    [
                        {
                            "type": "tool_result",
                            "tool_use_id": id,
                            "content": result,
                            "is_error": failed,
                        }
                    ],
                )
            line("assistant", [{"type": "text", "text": "Done."}])
            if file.tell() > size:
                return
