"""What a program is compiled for and runs on. Only the simulator exists here."""

from __future__ import annotations

import enum
import os
from dataclasses import dataclass

from ._folder import Path


class SdkTarget(enum.Enum):
    WSE2 = 0
    WSE3 = 1


@dataclass(frozen=True)
class SimfabConfig:
    """Only dump_core has an effect. wsesim's own settings choose the threads and the timeline."""

    num_threads: int = 16
    suppress_trace: bool = False
    dump_core: bool = False
    core_path: Path | None = None


@dataclass(frozen=True)
class SdkExecutionPlatform:
    config: SimfabConfig = SimfabConfig()
    target: SdkTarget = SdkTarget.WSE3

    def is_simulation(self) -> bool:
        return True

    def is_system(self) -> bool:
        return False


class SdkCompileArtifacts:
    def __init__(self, artifacts_path: Path) -> None:
        self._path = os.path.abspath(artifacts_path)

    def __fspath__(self) -> str:
        return self._path

    def add_port_mapping(self, path: Path) -> SdkCompileArtifacts:
        """The folder holds its ports already."""
        return self


def require_no_system(cmaddr: str | None) -> None:
    if cmaddr:
        raise RuntimeError(f"a cmaddr ({cmaddr}) is not supported: wsesim is a simulator, and reaches no real system")


def get_simulator(config: SimfabConfig = SimfabConfig(), target: SdkTarget = SdkTarget.WSE3) -> SdkExecutionPlatform:
    return SdkExecutionPlatform(config, target)


def get_platform(addr: str | None = None, config: SimfabConfig = SimfabConfig(), target: SdkTarget = SdkTarget.WSE3,
                 cmaddr: str | None = None) -> SdkExecutionPlatform:
    require_no_system(addr or cmaddr)
    return get_simulator(config, target)


def get_system(cmaddr: str) -> SdkExecutionPlatform:
    return get_platform(cmaddr or "empty")
