"""A sheet's checks as data: inputs and expected values, and no solution code."""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT = 2
LOADED = re.compile(r'load_checks\(\s*"([A-Za-z0-9+/=]*)"')


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


@dataclass
class Check:
    """One autograded question, frozen for one seed.

    For a function, `cases` holds packed arguments; each entry of `right`, each slip and `starter`
    holds one outcome for each case. For a single value, `cases` is None, and `right`, each slip
    and `starter` hold salted hashes. For a lab, the one case says which rows to fit and to score,
    `band` says how they are scored, and each slip holds its score or the rule that it breaks.
    """

    name: str
    points: float
    hints: list[str]
    forbid: list[str]
    cases: list[Any] | None = None
    right: list[Any] = field(default_factory=list)
    slips: dict[str, list[Any]] = field(default_factory=dict)
    starter: list[Any] | None = None
    tolerance: float = 0.0
    floor: float = 0.0
    up_to: str = ""
    decimals: int = 0
    salt: str = ""
    costs: list[Any] | None = None  # for each case: each row's cost of decisions 0, 1, …
    limits: list[float] | None = None  # for each case: the highest mean cost that passes
    band: dict[str, Any] | None = None
    reads: str = ""  # in an exam, which holds no expected value: "numbers" or "anything"
    tasks: list[str] = field(default_factory=list)  # in an exam, a drill's statement by version


@dataclass
class Checks:
    """All the checks of one sheet. `written` gives the points of each written question.

    `data` gives the digest of each file that goes with the sheet.
    """

    sheet: str
    questions: list[Check]
    written: dict[str, float]
    data: dict[str, str] = field(default_factory=dict)
    exam: bool = False

    def encode(self) -> str:
        text = json.dumps({"format": FORMAT} | asdict(self), separators=(",", ":"))
        return base64.b64encode(zlib.compress(text.encode(), 9)).decode()

    @classmethod
    def decode(cls, code: str) -> "Checks":
        try:
            data = json.loads(zlib.decompressobj().decompress(base64.b64decode(code), 2**26))
            if data["format"] <= FORMAT:
                questions = [Check(**q) for q in data["questions"]]
                files, exam = data.get("data", {}), data.get("exam", False)
                return cls(data["sheet"], questions, data["written"], files, exam)
        except (ValueError, zlib.error, KeyError, TypeError):
            raise ValueError(
                "The cell that loads the checks has been changed. Copy it from a fresh sheet."
            ) from None
        raise ValueError("This sheet was released by a newer mlteach. Upgrade to check it.")
