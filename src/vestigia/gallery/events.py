"""What the history holds, and each event in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vestigia.errors import first_few

ITEMS_SHOWN = 4


@dataclass(frozen=True)
class Event:
    number: int
    time: str
    action: str
    detail: Mapping[str, Any]
    status: str | None = None  # Of a conclusion or verification that no longer stands: why

    @property
    def search(self) -> str | None:
        return self.detail.get("search")

    @property
    def summary(self) -> str:
        detail = self.detail
        case = f"{detail['case']}: " if detail.get("case") else ""
        if self.action == "search":
            where = " and ".join(detail["conditions"].get("where", ()))
            probe = f"{detail['probe']} where {where}" if where else detail["probe"]
            return f"{case}{probe}, first candidate {detail['candidates'][0]['subject']}"
        if self.action in ("conclusion", "verification", "withdrawal", "disclosure"):
            about = f" ({detail['subject']})" if detail["subject"] is not None else ""
            what = detail.get("finding") or f"Conclusion {detail.get('conclusion', 'withheld')}"
            return f"{case}{what}{about}, by {detail['examiner']}{_reason(detail)}"
        if self.action == "case":
            return f"{case}now {detail['state']}, by {detail['examiner']}{_reason(detail)}"
        if self.action == "hit":
            shoe, what = (
                detail.get("shoe", "a removed shoe"),
                detail["now"].replace("waiting", "reopened"),
            )
            return f"{shoe} on {detail['mark']}: {what} by {detail['examiner']}{_reason(detail)}"
        if self.action == "more":
            first, last = (detail["candidates"][end]["rank"] for end in (0, -1))
            return f"{detail['probe']}: candidates {first} to {last}"
        if self.action == "filing":
            return f"{detail['probe']}: from {_value(detail['from'])} to {_value(detail['case'])}"
        if failed := detail.get("not_enrolled"):
            return f"no sample could be enrolled of {first_few(failed, ITEMS_SHOWN)}"
        if self.action == "edit":
            return first_few(
                dict.fromkeys(map(change_in_words, detail["changes"])), ITEMS_SHOWN, "; "
            )
        told = (_briefly(name, value) for name, value in detail.items() if name != "search")
        return "; ".join(told)

    def to_json(self) -> dict[str, Any]:
        fields = {"number": self.number, "time": self.time, "action": self.action, **self.detail}
        return fields | ({"status": self.status} if self.status else {})


def _reason(detail: Mapping[str, Any]) -> str:
    return f": {detail['reason']}" if detail.get("reason") else ""


def change_in_words(change: Mapping[str, Any]) -> str:
    subject, field = change["subject"], change["field"]
    if field == "erased":
        return f"{subject}: values erased with the sample"
    if field == "recipe":
        return f"{subject}: recipe changed"
    old, new = (_value(change[name]) for name in ("old", "new"))
    if field == "same_pattern_as":
        return f"{subject}: same pattern as {new} (before: {old})"
    if field == "copy of":
        return f"{subject}: a sample joined its copy {new}"
    return f"{subject}: {field} from {old} to {new}"


def _value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_value, value)) or "none"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else f"'{value}'"


def _briefly(name: str, value: object) -> str:
    if isinstance(value, list):
        value = first_few(value, ITEMS_SHOWN)
    return name if value is True else f"{name}: {value}"
