"""A teacher as it is typed, and as it is sent to a worker."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ...controllers.registry import is_agent_file
from ...controllers.teachers import make_teacher
from ...engine import Game
from ...learners.dqn import Teacher
from ..controller_choices import WEIGHTS, parse_choice
from .attachments import Attachment
from .entrants import AGENT
from .experiment import on_disk


@dataclass(frozen=True)
class TeacherPlan:
    name: str
    settings: Mapping[str, Any]
    attached: Mapping[str, Attachment] = dataclasses.field(repr=False)  # by role

    @classmethod
    def parse(cls, text: str) -> Self:
        choice = parse_choice(text)
        settings, attached = choice.only_settings(), {}
        if is_agent_file(choice.name):
            attached[AGENT] = Attachment.of_file(Path(choice.name), is_agent=True)
        if settings.get(WEIGHTS):
            attached[WEIGHTS] = Attachment.of_file(Path(settings[WEIGHTS]))
        return cls(choice.name, settings, attached)

    def describe(self) -> dict[str, Any]:
        """All that decides how it teaches. Files count by their content."""
        files = {role: sorted(file.identity for file in each.files.values()) for role, each in self.attached.items()}
        return {AGENT: self.name, **self.settings, **files}

    @contextlib.contextmanager
    def opened(self, game: Game) -> Iterator[Teacher]:
        with on_disk(self.attached) as paths:
            settings = {**self.settings, **paths}
            yield make_teacher(settings.pop(AGENT, self.name), game, **settings)
