"""Other ways to read a mark that fits no reference well: at other sizes, or in other colours.

Which ways there are depends on the mark alone. An exhaustive search pools them all, so that its
scores depend on no other reference, and an ordinary one keeps those that fit better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from vestigia.errors import InputError
from vestigia.samples.capture import is_in_relief
from vestigia.samples.mixing import with_other_mix
from vestigia.samples.sample import DOUBTED, Picture
from vestigia.shoeprint.dense.cascade import Cascade
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.hypotheses import Hypothesis, hypotheses
from vestigia.shoeprint.dense.locating import Tread, further_treads, locate, suits_its_scale
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.shoe import shoe_outline
from vestigia.shoeprint.dense.shortlist import shortlist
from vestigia.shoeprint.preprocess.mark import Mark, part_of, read_mark
from vestigia.templates import Arrays, References


@dataclass(frozen=True, eq=False)
class Setting:
    """What every trial of one search shares."""

    references: References
    model: Arrays
    options: Request
    config: Config

    def listed(self, poses: Sequence[Hypothesis]) -> np.ndarray:
        wanted = len(self.references) if self.options.exhaustive else self.options.wanted
        return shortlist(self.references, poses, self.model, max(self.config.shortlisted, wanted))

    def trial(self, mark: Mark, tread: Tread | None = None, trust: float = 1) -> "Trial":
        tread = tread or locate(mark, self.options.upright, self.config)
        poses = hypotheses(mark, tread, self.model, self.options, self.config)
        return Trial(self, mark, tread, [replace(p, trust=p.trust * trust) for p in poses], trust)


@dataclass(frozen=True, eq=False)
class Trial:
    setting: Setting = field(repr=False)
    mark: Mark
    tread: Tread
    poses: list[Hypothesis]
    trust: float = 1  # Already in its poses
    is_pooled: bool = False

    @property
    def is_at_stated_scale(self) -> bool:
        return bool(self.mark.picture.ppi) and not self.is_pooled

    @cached_property
    def listed(self) -> np.ndarray:
        return self.setting.listed(self.poses)

    @cached_property
    def _cascade(self) -> Cascade:
        return Cascade(self.poses, self.setting.references, self.listed, self.setting.config)

    def cascade(self, listed: np.ndarray) -> Cascade:
        if listed is self.listed:
            return self._cascade
        return Cascade(self.poses, self.setting.references, listed, self.setting.config)

    @cached_property
    def fit(self) -> float:
        """The best fine score among the few references that lead the coarse pass."""
        leading = np.argsort(-self._cascade.peaks, kind="stable")[: self.setting.config.tried]
        return float(self._cascade.closely(np.sort(leading)).scores.max())

    def leaves_doubt(self, sure_fit: float) -> bool:
        return self.setting.options.exhaustive or self.fit < sure_fit

    def against(self, rival: "Trial") -> "Trial":
        """The one that fits better, or the two pooled if the rival's lead is small."""
        config = self.setting.config
        if not self.setting.options.exhaustive:
            if rival.fit <= max(self.fit, config.least_fit):
                return self
            if rival.fit > config.decisive * self.fit:
                return rival
        return replace(self, poses=self.poses + rival.poses, is_pooled=True)


def best_trial(mark: Mark, setting: Setting) -> Trial:
    if mark.misscaled:
        return _despite_its_scale(mark, mark.misscaled, setting)
    best = _framed_or_whole(mark, setting)
    if mark.picture.other_mix and best.leaves_doubt(_sure_of_colour(best)):
        for other in _readable(with_other_mix(best.mark.picture)):
            part = _framed(other) or other
            tread = locate(part, setting.options.upright, setting.config)
            # A camera's noise in colour fits some sole by chance, better than a faint mark does.
            if tread.clearness(setting.config) < setting.config.no_tread:
                return best
            rival = setting.trial(part, tread, best.trust)
            if setting.options.exhaustive:
                return best.against(rival)
            # Never pooled, so that the result can be shown in the colours that gave it.
            best = rival if rival.fit > setting.config.recoloured * best.fit else best
    return best


def _sure_of_colour(trial: Trial) -> float:
    """A patterned floor can fit a sole well, but seldom looks plainly like tread."""
    config = trial.setting.config
    is_plain = trial.tread.clearness(config) > config.plain
    return config.sure_of_scale if is_plain else config.sure_of_colour


def _readable(picture: Picture) -> Iterator[Mark]:
    try:
        yield read_mark(picture)
    except InputError:
        return


def _framed(mark: Mark) -> Mark | None:
    """The photographed shoe, or what an L-shaped scale lies round."""
    picture = mark.picture
    outline = shoe_outline(picture) if is_in_relief(picture.capture) else picture.framed
    return None if outline is None else part_of(mark, outline)


def _framed_or_whole(mark: Mark, setting: Setting) -> Trial:
    """What lies beyond the frame must show plain tread, and fit much better."""
    if (part := _framed(mark)) is None:
        return _over_scales(mark, setting)
    framed, config = _over_scales(part, setting), setting.config
    if not framed.leaves_doubt(config.sure_of_frame):
        return framed
    whole = locate(mark, setting.options.upright, config)
    if whole.clearness(config) < config.faint:
        return framed
    return framed.against(setting.trial(mark, whole, config.against_measure))


def _over_scales(mark: Mark, setting: Setting) -> Trial:
    picture, config = mark.picture, setting.config
    if not picture.ppi:
        return _over_sizes(mark, setting, 1)
    stated = setting.trial(mark)
    is_claim, suits = picture.scale_source in DOUBTED, suits_its_scale(stated.tread, config)
    # A ruler, or a person's word, is questioned only where it makes the tread an unlikely size.
    # Two arms that agree are never questioned.
    if not is_claim and (suits or setting.options.exhaustive or picture.framed is not None):
        return stated
    if stated.leaves_doubt(config.sure_of_scale if suits else config.sure_of_odd_scale):
        trust = config.against_measure if not is_claim else config.against_tag if suits else 1
        for unscaled in _readable(replace(picture, ppi=None)):
            rival = _over_sizes(unscaled, setting, trust, further=is_claim and not suits)
            if is_claim:
                return stated.against(rival)
            if rival.fit > max(stated.fit, config.convincing):
                return rival
    return stated


def _over_sizes(mark: Mark, setting: Setting, trust: float, further: bool = True) -> Trial:
    config = setting.config
    best = first = setting.trial(mark, trust=trust)
    if further and first.leaves_doubt(config.sure_of_sizes * trust):
        for tread in further_treads(mark, first.tread, setting.options.upright, config):
            best = best.against(setting.trial(mark, tread, trust * config.further_trust))
    return best


def _despite_its_scale(mark: Mark, misscaled: Picture, setting: Setting) -> Trial:
    """A scale that makes the picture absurd is set aside if another fits, and refused if not."""
    if not setting.options.exhaustive:
        trial = _over_sizes(mark, setting, 1)
        if trial.fit > setting.config.convincing:
            return trial
    return setting.trial(read_mark(misscaled))
