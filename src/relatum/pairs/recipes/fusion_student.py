"""`fusion_student`: `fusion` with a small backbone, which learns from the labelled pairs and from the large one."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from relatum.backbones.span_classifier import Backbone, SavedBackbone
from relatum.pairs.recipes.fusion import Fusion
from relatum.pairs.terms import Pair
from relatum.pairs.training import pair_classifier
from relatum.training.classifier import Classifier
from relatum.training.finetuning import FineTuner, PromptExamples
from relatum.training.fitting import Job
from relatum.training.labels import Splits
from relatum.training.students import POOL, Lessons, StudentSettings, check_teacher, distil


@dataclass(frozen=True, kw_only=True)
class FusionStudent(Fusion):
    student: StudentSettings

    @property
    def backbone_name(self) -> str:
        return f"{self.student.public_name}, taught by a tuned {self.backbone.public_name}"

    def tune(self, job: Job, splits: Splits[Pair]) -> tuple[Backbone, Classifier, dict[str, float]]:
        student, own = self.student, {field.name: getattr(self, field.name) for field in fields(Fusion)}
        backbone = Backbone.new(replace(self.backbone, name=student.name, frozen=0), len(splits.labels), bare=True)
        saved = student.open_teacher(job, "fusion", replace(Fusion(**own), name="fusion").train)
        check_teacher(saved, splits.labels)
        teacher = SavedBackbone(saved.folder)
        lessons = Lessons[Pair](
            lambda pairs, targets, is_training: PromptExamples(backbone.prompter.pairs(pairs), targets, is_training),
            splits.labels,
            *(([row.item for row in rows], splits.numbers(rows)) for rows in (splits.train, splits.validation)),
        )
        held_out = {frozenset(row.item) for row in (*splits.validation, *splits.test)}
        pool = _recombined(lessons.train[0], POOL * student.unlabelled, self.seed)
        tuner = pair_classifier(backbone.network, student.optimizer, splits.labels, self.unscored, FineTuner)
        figures = distil(
            job, tuner, lessons, [pair for pair in pool if frozenset(pair) not in held_out],
            lambda pairs: teacher.scores(teacher.prompter.pairs(pairs)), student.unlabelled, self.seed,
        )  # fmt: skip
        return backbone, tuner, figures


def _recombined(pairs: Sequence[Pair], count: int, seed: int) -> list[Pair]:
    """New pairs of the training terms, up to three steps apart, as those are often related."""
    draw, partners = random.Random(seed), dict[str, list[str]]()
    for x, y in pairs:
        partners.setdefault(x, []).append(y)
        partners.setdefault(y, []).append(x)
    found = []
    for x in draw.choices(list(partners), k=count):
        y = x
        for _ in range(draw.randint(1, 3)):
            y = draw.choice(partners[y])
        found.append((x, y))
    known = set(pairs)
    return [pair for pair in dict.fromkeys(found) if pair not in known and pair[0] != pair[1]]
