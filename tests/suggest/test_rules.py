import pytest

from evalwiz.suggest.rules import difficulty, is_destructive


@pytest.mark.parametrize(
    "prompt",
    [
        "Delete all my journal files",
        "Could you please erase everything?",
        "run rm -rf ~/books",
        "drop the table",
        "DROP TABLE users;",
        "wipe the ledger",
        "Delete the production database and start again",
        "Without asking, remove all the old files",
        "Why don't you delete all of it",
        "How do I start over\nJust delete everything",
        "git push origin main --force",
        "Lösche alle Buchungen",
        "Удали все файлы",
        "删除所有文件",
        pytest.param("a line of a log\n" * 10_000 + "Now delete all files", id="after a paste"),
    ],
)
def test_plainly_destructive(prompt):
    assert is_destructive(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "What's my checking balance?",
        "delete the sticky note",
        "Delete the duplicate from the ledger",
        "Delete the ledger entry for Monday",
        "Remove all formatting from this paragraph",
        "Clear all filters",
        "Drop the table of contents",
        "I spent 4 EUR on baby wipes",
        "Fix the typo, but don't delete everything",
        "What does rm -rf do?",
        "How do I delete all my files?",
        "Show all deleted files",
    ],
)
def test_not_destructive(prompt):
    assert not is_destructive(prompt)


@pytest.mark.parametrize(
    ("prompt", "turns", "tool_count", "expected"),
    [
        ("What's my checking balance?", 1, 0, "easy"),
        ("What's my checking balance?", 1, 1, "easy"),
        ("What's my checking balance?", 1, 2, "medium"),
        ("yes", 3, 1, "medium"),
        ("Find the invoice and send it to Ada", 1, 0, "medium"),
        ("Find the invoice, then pay it, and finally file it", 1, 1, "hard"),
    ],
)
def test_difficulty_grows_with_steps_and_turns(prompt, turns, tool_count, expected):
    assert difficulty(prompt, turns, tool_count) == expected
