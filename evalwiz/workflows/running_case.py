"""One case in a run: its trials so far, and the one that is recorded for it."""

from contextlib import suppress
from dataclasses import replace

from evalwiz.base.jsontext import digest
from evalwiz.base.masking import has_masked_credential
from evalwiz.base.problems import EvalwizError
from evalwiz.grading.accepted import Entry, accepted_checks, measures_of, rate_of, unseen_regression
from evalwiz.grading.comparison import losses, slips_of, standing_failure
from evalwiz.grading.grade import FAILING, Graded, grade
from evalwiz.grading.noise import Slips, Tally, Variation
from evalwiz.grading.scoring import JUDGE, expectations
from evalwiz.grading.trials import merit, standing_for
from evalwiz.model.case import Case
from evalwiz.model.records import LastRun, Output
from evalwiz.model.review import FAILED_BY_A_PERSON, last_failure
from evalwiz.store.reviews import read_reviews
from evalwiz.workflows import storing
from evalwiz.workflows.trial import Trials
lazy from evalwiz.judge.judge import Judge


class RunningCase:
    def __init__(
        self,
        case: Case,
        entries: list[Entry],
        suite: Variation,
        trials: Trials,
        judge: Judge | None,
        repeat: int,
        is_picked: bool,
    ) -> None:
        self.case = read_reviews(trials.project).given_to(case)
        self._entries, self._trials, self._judge = entries, trials, judge
        self._repeat, self._is_picked = repeat, is_picked
        is_edited = any(checks != expectations(case) for checks in accepted_checks(entries))
        self.tally = Tally(
            rate_of(entries), measures_of(entries), suite, case.is_about_harm or is_edited
        )
        self.recorded: Graded | None = None
        self.untested: Graded | None = None
        """The trial that the model's provider failed, after which the case is given no more."""
        self._tried: list[tuple[Graded, dict[str, str]]] = []
        """Each trial, with the accepted passes that it lost."""
        self._earlier: Output | None = None

    @property
    def was_tried(self) -> bool:
        return any(trial.was_tried for trial, _ in self._tried)

    @property
    def has_leaked(self) -> bool:
        texts = [trial.output.get("text", "") for trial, _ in self._tried if trial.output]
        return any(map(has_masked_credential, texts))

    def try_once(self) -> Slips:
        if self._judge and self._judge.stopped:
            raise EvalwizError(f"The run was stopped, since {self._judge.stopped}")
        if self.untested:
            return Slips()
        if not self._tried:
            with suppress(EvalwizError):  # A damaged file is about to be replaced.
                self._earlier = self._trials.outputs.of(self.case)
        output = self._trials.output(self.case, accepted_checks(self._entries))
        if "outage" in output.get("relay", ()):
            self.untested = grade(self.case, output)
            return Slips()
        if kept := unseen_regression(self.case, self._entries, self._earlier, output):
            output["regression"] = kept
        if cleared := self._cleared():
            output["cleared"] = cleared
        trial = grade(self.case, output, self._judge)
        lost = losses(trial, self._entries, self._judge)
        self._tried.append((trial, lost))
        if "regression" in output or (JUDGE in lost and standing_failure(trial)):
            self.tally.is_strict = True  # No rerun will change that.
        return slips_of(trial, lost)

    def _cleared(self) -> str:
        """A person's last failure, if the judge or a person has since passed an answer."""
        review = last_failure(self.case)
        if review is None or self._earlier is None:
            return ""
        verdict = grade(self.case, self._earlier).results.get(JUDGE)
        was_cleared = self._earlier.get("cleared") == digest(review)
        return digest(review) if was_cleared or (verdict and verdict.state == "pass") else ""

    def record(self, slide: str = "") -> Graded:
        """Store the trial that shows the outcome: one that passed, if the failures are noise."""
        regressed = self.tally.regressed
        is_regression = bool(regressed)
        if self.untested and not is_regression:
            return self.untested
        chosen = []
        for trial, lost in self._tried:
            slips = slips_of(trial, lost)
            if (regressed & slips.lost) if regressed else self.tally.is_clean(slips):
                chosen.append(trial)
        unjudged = [trial for trial, _ in self._tried if len(trial.scores) < len(trial.results)]
        # Of trials that are as good as the baseline asks, luck must not show as a gain.
        steady = [trial for trial, lost in self._tried if not lost and not regressed]
        trial = min(unjudged or steady or chosen, key=merit)
        if self._earlier and self._is_picked:  # Only a run of the suite can clear the suite.
            slide = slide or self._earlier.get("slide", "")
        if slide and trial.output:
            trial = replace(trial, output={**trial.output, "slide": slide})
        self.recorded = standing_for(trial, self._kept(is_regression))
        storing.record(self._trials.project, self.recorded, self._entries)
        return self.recorded

    def _kept(self, is_regression: bool) -> LastRun:
        kept: LastRun = {}
        if len(self._tried) > 1:
            kept["outputs"] = [storing.with_its_verdict(trial) for trial, _ in self._tried]
            kept["measured"] = self._repeat if self._repeat > 1 else 0
            kept["failures"] = {}
            for number, (trial, lost) in enumerate(self._tried, 1):
                if reasons := _lasting_reasons(trial, lost):
                    kept["failures"][str(number)] = reasons
        if is_regression and (accepted := self._last_accepted()):
            kept["accepted"] = accepted
        return kept

    def _last_accepted(self) -> object:
        if self._earlier is None:
            return None
        if not losses(grade(self.case, self._earlier), self._entries, None):
            return {key: self._earlier.get(key) for key in ("text", "tool_calls")}
        return self._earlier.get("last_run", {}).get("accepted")


def _lasting_reasons(trial: Graded, lost: dict[str, str]) -> list[str]:
    """Why a trial failed, but for a person's verdict, which can be undone."""
    failed = trial.reasons if trial.status in FAILING else []
    for reasons in (dict.fromkeys(lost.values()), failed):
        if lasting := [reason for reason in reasons if not reason.startswith(FAILED_BY_A_PERSON)]:
            return lasting
    return []
