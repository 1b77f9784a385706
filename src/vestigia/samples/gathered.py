"""The samples that some inputs hold, and the files among them that are none."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from vestigia.samples.source import SampleSource

# A sheet may list ten of a folder's 40,000 images.
NAMED_FOR_EACH_REASON = 100


@dataclass(frozen=True)
class LeftOut:
    file: str
    reason: str


@dataclass(frozen=True)
class Gathered:
    sources: list[SampleSource] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # On how the inputs were understood

    @classmethod
    def joined(cls, parts: Iterable["Gathered"]) -> "Gathered":
        whole = cls()
        for part in parts:
            whole.sources.extend(part.sources)
            whole.left_out.extend(part.left_out)
            whole.remarks.extend(part.remarks)
        return whole

    @property
    def notices(self) -> list[str]:
        return self.remarks + self.left_out_lines

    @property
    def left_out_lines(self) -> list[str]:
        lines, counts = [], Counter[str]()
        for each in self.left_out:
            counts[each.reason] += 1
            if counts[each.reason] <= NAMED_FOR_EACH_REASON:
                lines.append(f"{each.file}: left out, because {each.reason}")
        return lines + [
            f"{count - NAMED_FOR_EACH_REASON:,} more files: left out, because {reason}"
            for reason, count in counts.items()
            if count > NAMED_FOR_EACH_REASON
        ]
