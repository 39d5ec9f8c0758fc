"""What each browser tab is working on, kept across a refresh and released once abandoned."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from app.runs import Run

JOBS_KEPT_SECONDS = 2 * 60
DATA_KEPT_SECONDS = 15 * 60


@dataclass(eq=False)
class Workspace:
    settings: dict[str, Any] = field(default_factory=dict)
    runs: defaultdict[str, Run] = field(default_factory=lambda: defaultdict(Run))
    kept: dict[str, Any] = field(default_factory=dict)
    remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    sessions: set[str] = field(default_factory=set)
    unattended_since: float | None = None


class Workspaces:
    def __init__(self) -> None:
        self._by_owner: dict[Hashable, Workspace] = {}
        self._lock = threading.Lock()

    def find(self, owner: Hashable) -> Workspace | None:
        return self._by_owner.get(owner)

    def attach(self, owner: Hashable, session: str) -> Workspace:
        """The owner's workspace, new if need be, which `session` now keeps alive."""
        with self._lock:
            workspace = self._by_owner.setdefault(owner, Workspace())
            workspace.sessions.add(session)
            workspace.unattended_since = None
            return workspace

    def release_abandoned(self, is_connected: Callable[[str], bool], now: float) -> None:
        with self._lock:
            for owner, workspace in list(self._by_owner.items()):
                if any(map(is_connected, workspace.sessions)):
                    workspace.unattended_since = None
                    continue
                if workspace.unattended_since is None:
                    workspace.unattended_since = now
                if now - workspace.unattended_since >= JOBS_KEPT_SECONDS:
                    for run in workspace.runs.values():
                        run.cancel()
                if now - workspace.unattended_since >= DATA_KEPT_SECONDS:
                    del self._by_owner[owner]
