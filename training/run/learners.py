"""The networks that a run trains: the student, which plays, and perhaps a teacher."""

from collections.abc import Callable

import torch

from models.kinds import new_network
from models.shape import NetworkShape
from models.weight_files import Checkpoint, Tensors, fits, tensor_group
from selfplay.samples import Examples, Samples, unpack_as_played
from training.config import Config
from training.learning.learner import Learner
from training.learning.teacher import Teacher, TeacherProgress
from training.run.progress import Progress
from training.run.starting_point import grown_state

_COMPARED = 64  # samples of each delivery, on which teacher and student are compared


class Learners:
    def __init__(self, config: Config, device: torch.device, say: Callable[[str], None]) -> None:
        self._config, self._device, self._say = config, device, say
        torch.manual_seed(config.seed)
        self.student = self._new_learner(config.network)
        self.teacher: Teacher | None = None

    def start_teacher(self, progress: Progress, source: Checkpoint | None) -> None:
        """If there is to be one: from the teacher in `source`, or else grown from its student."""
        settings, seed = self._config.teacher, self._config.seed
        if not settings.share:
            return
        learner = self._new_learner(settings.shape)
        state = tensor_group(source.tensors, "teacher") if source else {}
        if not (state and fits(learner.network, tensor_group(state, "network"))):
            if state:
                self._say("The teacher has another shape than before, so it starts anew.")
            progress.teacher, state = TeacherProgress(), {}
            if source and source.shape.fits_in(settings.shape):
                state = grown_state(source.playing_network(), settings.shape, seed)
        if state:
            learner.restore(state, progress.teacher.steps)
        self.teacher = Teacher(learner, settings.share, progress.teacher)

    def compare_on(self, unseen: Samples) -> None:
        if self.teacher and len(unseen):
            examples = unpack_as_played(unseen[:_COMPARED], self._config.size)
            self.teacher.compare(self.student, examples)

    def step(self, examples: Examples, rate_share: float) -> bool:
        """As `Learner.step`, for the student."""
        if self.teacher is None:
            return self.student.step(examples, rate_share)
        has_stepped = self.student.step(self.teacher.teach(examples), rate_share)
        self.teacher.learn(examples, rate_share)
        return has_stepped

    def snapshot(self) -> tuple[Tensors, dict[str, float]]:
        """As `Learner.snapshot`, for both."""
        tensors, figures = self.student.snapshot()
        if self.teacher:
            own, own_figures = self.teacher.learner.snapshot()
            self.teacher.progress.steps = self.teacher.learner.steps
            tensors = tensors | {f"teacher/{name}": own[name] for name in own}
            figures |= {f"teacher_{name}": own_figures[name] for name in own_figures}
            figures["teacher_lead"] = self.teacher.progress.lead
        return tensors, figures

    def _new_learner(self, shape: NetworkShape) -> Learner:
        config, network = self._config, new_network(shape)
        network.load_state_dict(network.rule_buffers(config.rule), strict=False)
        return Learner(
            network, config.size, config.learner, self._device, self._say, config.deterministic
        )
