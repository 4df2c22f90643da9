"""Cases that evalwiz exported for another runner, each of which carries its whole record."""

from evalwiz.base.jsontext import Record, same
from evalwiz.base.paths import get
from evalwiz.exchange.formats import deepeval, inspect_ai, promptfoo, pydantic_evals
from evalwiz.exchange.formats.export import Export
from evalwiz.exchange.peers.row import Cases
from evalwiz.exchange.reading.table import Table
from evalwiz.model.validation import read_case

_HOMES = ("metadata.evalwiz", "additional_metadata.evalwiz")
_WRITERS = (promptfoo.entry, inspect_ai.entry, deepeval.entry, pydantic_evals.entry)
_EDITED = "no longer agrees with the rest of this case; delete it to import the case as it stands"


def without_exported(table: Table, cases: Cases) -> Cases:
    """Move exported records to the table. One that would overrule a later edit is refused."""
    others: Cases = []
    for place, item in cases:
        home = next((home for home in _HOMES if isinstance(get(item, home), dict)), None)
        if home is None:
            others.append((place, item))
        elif _is_edited(item, get(item, home), table):
            table.refuse(place, _EDITED, home)
        else:
            table.records.append((place, get(item, home)))
    return others


def _is_edited(item: Record, record: Record, table: Table) -> bool:
    case, _ = read_case(record, table.targets.layout_of(record))
    if case is None:
        return False  # Validation says what is wrong with it.
    return not any(same(item, write(case, Export(""))) for write in _WRITERS)
