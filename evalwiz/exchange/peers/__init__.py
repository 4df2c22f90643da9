"""Other tools' case files, each read by a module of its own.

A module has `NAME`; `list_in`, which names the list of cases in a document of its format; `claims`,
which says whether a case is in its format; and `read`, which adds rows to the table.
"""

from evalwiz.base.jsontext import Record
from evalwiz.exchange.peers import adk, deepeval, evalview, promptfoo, pydantic_evals, skills
from evalwiz.exchange.peers.row import Cases
from evalwiz.exchange.reading.table import Table

_PEERS = (promptfoo, adk, pydantic_evals, skills, evalview, deepeval)
_CASES_TO_TELL_BY = 200


def list_in(document: Record) -> str | None:
    """The key of the list of cases, in a document of one of these formats."""
    return next(filter(None, (peer.list_in(document) for peer in _PEERS)), None)


def translate(table: Table, shared: Record, cases: Cases) -> bool:
    """Add the cases as rows, if they are in one of these formats."""
    for peer in _PEERS:
        if any(peer.claims(shared, case) for _, case in cases[:_CASES_TO_TELL_BY]):
            table.peer = peer.NAME
            peer.read(table, shared, cases)
            return True
    return False
