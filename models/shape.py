"""The network's settings, apart from `network` so that reading them does not import torch."""

from pydantic import Field

from gomoku_zero.settings import SettingsGroup

HEAD_CHANNELS = 16


class NetworkShape(SettingsGroup):
    blocks: int = Field(
        default=3, ge=1, le=40, description="Residual blocks of two 3 x 3 convolutions."
    )
    channels: int = Field(default=32, ge=4, le=256, description="Features kept for each point.")

    def __str__(self) -> str:
        return f"{self.blocks} blocks x {self.channels} channels"
