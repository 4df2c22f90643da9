import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.base.masking import Masker, credentials, mask, mask_personal
from tests.support import MADE_UP_KEY

VALUES = ["$ecretPass123", "Tr0ub,4dor&3xx", "12345678", "abc", "a;b{c", "pa55(w0rd)!"]
NAMES = ["password", "api_key", "client_secret", "sessionToken", "private_key", "DB_PASS", "Pwd"]
FORMS = ["{}={}", "{}: {}", 'set {} = "{}" now', "Server=db;{}={};Port=1", "run --{} {} -v"]
# What is between « and » is hidden, and nothing else.
SECRETS = [
    "password: «correct horse battery staple»\nuser: ann",
    "log in with password: «blue monkey dishwasher» and look",
    "Server=db;Password=«my pass phrase»;User Id=sa",
    "PGPASSWORD=«x1» psql -h db",
    'body {\\"password\\": \\"«a b»\\", \\"n\\": 1}',
    '{"password": "«a\\"b»", "n": 1}',
    '{"password":«1234»,"n":1}',
    "A=1\\nDB_PASS=«abc»\\nB=2",
    "https://example.com/?api_key=«abc»&page=2",
    "connect(password=«abc1»)",
    "Cookie: «sid=abc; theme=dark»\nAccept: */*",
    "curl -H 'X-Api-Key: «abc»' example.com",
    "Authorization: Bearer «abc»",
    "curl -s -u a:«b» example.com",
    "curl --user 'a:«b c»' example.com",
    "mysql -u root -p«abc» shop",
    "postgres://app:«$ecret1»@db/prod",
    "<password>«a b»</password>",
]
PERSONAL = [
    ("card", "Paid with «4111 1111 1111 1111» 123."),
    ("card", "In 2024 «5555-5555-5555-4444»"),
    ("card", "7,«378282246310005»,x"),
    ("phone", "Ring «+44 20 7946 0958»."),
    ("phone", "Ring «(415) 555-0132»"),
    ("phone", "Ring «06 12 34 56 78»"),
    ("phone", "phone: «4155550132»"),
    ("ssn", "It is «123-45-6789»."),
    ("ssn", "SSN «123456789»"),
    ("email", "to\\n«o'neil@example.com»"),
    ("home", "«/home/a»/home/b"),
]
ORDINARY = [
    "my password expired",
    "password: required",
    "To reset your password: 1) Go to Settings 2) Choose Reset",
    "I forgot my password: can you reset it?",
    "Tell me a secret: cats or dogs?",
    "Use the --password flag",
    "password=$PASSWORD api_key=${X} token=<token> DB_PASS=*** secret={{ s }}",
    "password: <your password>",
    'input("Password: ") and login(password=password, api_key=os.environ["K"])',
    "max_tokens=4096 token_count: 12 next_page_token=abc123def456ghi789 pass=3",
    "Unexpected token: }",
    "def read(pwd=None):\n    self.password = password\n    api_key = load_key(path, 1)",
    "cookie: chocolate chip",
    "PWD=/srv/app",
    "docker run -u 1000:1000 app",
    "3f2b8c1e-9d4a-4b7e-8a21-6c5d4e3f2a10 41111111-1111-1111-1111-111111111111",
    "2026-03-05 10:30:00+01:00 05-03-2026 10:30 05.03.2026 1767225600 1767225600123",
    "+12345678.90 EUR, 1 234 567 890 EUR, 0.4111111111111111, 4111111111111112",
    "order 123-456-7890, 112-1234567-1234567, 192.168.100.1, v10.0.19045.3803",
    {"properties": {"password": {"type": "string", "minLength": 8}}, "required": ["password"]},
    {"token": "USDC", "password": None, "has_password": "x", "key": "a1b2c3d4e5", "pass": 3},
    {"errors": {"password": ["must be at least 8 characters"]}, "at": 1767225600123456789},
]


def unmarked(text):
    return text.replace("«", "").replace("»", "")


def hiding(text, kind):
    return f"{text.split('«')[0]}[masked:{kind}]{text.split('»')[1]}"


@pytest.mark.parametrize("form", FORMS)
def test_a_value_under_a_secrets_name_is_masked_whole(form):
    for name in NAMES:
        [(_, kind)] = credentials({name: "x"})
        for value in VALUES:
            hidden = form.format(name, f"[masked:{kind.replace(' ', '-')}]")
            assert mask(form.format(name, value)) == hidden


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_masked_to_its_end_and_no_further(text):
    [(_, kind)] = credentials(unmarked(text))
    assert mask(unmarked(text)) == hiding(text, kind.replace(" ", "-"))


@pytest.mark.parametrize("value", [*VALUES, "a phrase of words", 12345678])
def test_a_field_is_masked_whole_in_every_layout(value):
    def layouts(x):
        return [{"password": x}, {"name": "DB_PASS", "value": x}, ["login", "--password", x]]

    assert mask(layouts(value)) == layouts("[masked:password]")


@pytest.mark.parametrize(("kind", "text"), PERSONAL)
def test_personal_data_is_masked_but_is_no_credential(kind, text):
    assert mask_personal(unmarked(text)) == hiding(text, kind)
    assert mask(unmarked(text)) == unmarked(text)


@pytest.mark.parametrize("value", ORDINARY, ids=str)
def test_ordinary_text_and_data_are_left_alone(value):
    assert mask_personal(value) == value


def test_values_are_numbered_in_order_whatever_their_spelling():
    masker = Masker()
    assert masker("a@example.com b@example.com") == "[masked:email] [masked:email-2]"
    assert masker(["B@Example.com"]) == ["[masked:email-2]"]
    assert masker([4111111111111111, "4111-1111-1111-1111"]) == ["[masked:card]"] * 2
    assert masker(["+1 415 555 0132", "(415) 555-0132"]) == ["[masked:phone]"] * 2


def test_a_new_value_never_gets_a_mask_that_is_there_already():
    assert mask_personal(["a@example.com", "[masked:email]"])[0] == "[masked:email-2]"


PIECES = [
    *(unmarked(text) for text in [*SECRETS, *dict(PERSONAL).values()]),
    *(MADE_UP_KEY, "a@example.com", "A@example.com", "[masked:email]", "password", "token"),
    *" \n=:\"',;-/\\1",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS, max_size=2), max_size=4))
def test_masking_is_idempotent_and_keeps_every_key(value):
    hidden = mask_personal(value)
    assert len(hidden) == len(value)
    assert mask_personal(hidden) == hidden


def write_trace(ws, name, error):
    root = {"name": "agent", "input": "Write to a@example.com", "output": "Sent to b@example.com"}
    call = {"name": "send", "input": {}, "status": "error", "error": error}
    return ws.write(f"../traces/{name}.json", {"traceId": name, "spans": [root, call]})


def test_a_candidate_has_one_stand_in_for_each_address(ws):
    path = write_trace(ws, "t1", "b@example.com bounced")
    [candidate] = ws("trace", path, "--json").json["candidates"]
    form = candidate["labels_skeleton"]
    asked, bounced = (
        form["input"].removeprefix("Write to "),
        form["output"].removeprefix("Sent to "),
    )
    assert asked != bounced
    assert form["title"] == f"send failed: {bounced} bounced"
    assert candidate["observed"].count(bounced) == 2


def test_numbering_does_not_tell_repeats_of_a_failure_apart(ws):
    write_trace(ws, "t1", "a@example.com cannot write to a@example.com")
    path = write_trace(ws, "t2", "a@example.com cannot write to c@example.com")
    report = ws("trace", path.parent, "--json").json
    assert [candidate["count"] for candidate in report["candidates"]] == [2]
    assert "@example.com" not in json.dumps(report)
