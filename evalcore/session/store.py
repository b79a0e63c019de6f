"""Each tab's session, kept in the server's memory so that it outlives a reload."""

import ctypes
import gc
import platform
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from evalcore import limits
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet
from evalcore.session.state import Session, Step

_WORTH_RETURNING = 2**24


@dataclass(eq=False)
class Holder:
    session: Session = field(default_factory=Session)
    actions: dict[str, Callable[[], object]] = field(default_factory=dict)  # of widgets, by name
    ticket: str = field(default_factory=lambda: secrets.token_urlsafe(24))  # only its tab has it
    used: float = 0.0
    keep: Callable[["Holder"], None] = lambda holder: None  # tells its store of a change
    # By the file that each is for. They outlive Undo and a fresh start, until they are downloaded.
    unsaved_labels: dict[str | None, File] = field(default_factory=dict)

    def note_labels(self, before: Session) -> None:
        """After a change."""
        files = self.session.draft.work.files if self.session.draft else FileSet()
        known = before.draft.work.files.files if before.draft else ()
        for file in (f for f in files.files if f.has_typed_labels and f not in known):
            self.unsaved_labels[files.files[0].digest] = file

    @property
    def closed_labels(self) -> list[File]:
        is_open = self.session.draft.work.files.files if self.session.draft else ()
        return [file for file in self.unsaved_labels.values() if file not in is_open]

    def saved(self, labels: File) -> None:
        self.unsaved_labels = {k: f for k, f in self.unsaved_labels.items() if f is not labels}


@dataclass
class Store:
    most_bytes: int = limits.KEPT_BYTES
    most_sessions: int = limits.KEPT_SESSIONS
    clock: Callable[[], float] = time.time  # a monotonic clock may stop while a laptop sleeps
    _holders: dict[str, Holder] = field(default_factory=dict)
    _held: dict[int, int] = field(default_factory=dict)  # each file's bytes, at the last count
    _let_go: int = 0  # bytes, since memory was last returned
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def claim(self, ticket: str, copy: bool = False) -> Holder:
        """The holder with this ticket, or a new one. A duplicated tab goes on from a copy."""
        with self._lock:
            self.tidy()
            known = self._holders.get(ticket)
            if known is None:
                return Holder()
            return Holder(known.session) if copy else known

    def touch(self, holder: Holder) -> None:
        with self._lock:
            holder.used = self.clock()
            self._holders.pop(holder.ticket, None)
            if holder.session.draft or holder.session.past or holder.unsaved_labels:
                self._holders[holder.ticket] = holder  # the last to be used comes last
            self.tidy()

    def tidy(self) -> None:
        with self._lock:
            for holder in list(self._holders.values()):
                if self.clock() - holder.used > 3600 * limits.KEPT_HOURS:
                    self._forget(holder, f"after {limits.KEPT_HOURS} hours without use")
            sizes = {
                holder: sum(_bytes(holder.session).values()) for holder in self._holders.values()
            }
            while len(sizes) > 1 and (
                len(sizes) > self.most_sessions or sum(sizes.values()) > self.most_bytes
            ):
                oldest = next(iter(sizes))
                self._forget(oldest, "to make room for newer work on this server")
                del sizes[oldest]
            held = {key: size for one in sizes for key, size in _bytes(one.session).items()}
            self._let_go += sum(size for key, size in self._held.items() if key not in held)
            self._held = held
            if self._let_go > _WORTH_RETURNING:
                self._let_go = 0
                # Not at once, since the run that let go of it still refers to it.
                threading.Timer(1.5, _return_memory).start()

    def tidy_every_minute(self) -> None:
        def loop() -> None:
            while not time.sleep(60):  # type: ignore[func-returns-value]
                self.tidy()

        threading.Thread(target=loop, daemon=True).start()

    def _forget(self, holder: Holder, why: str) -> None:
        del self._holders[holder.ticket]
        holder.session = Session().telling(f"Your file and settings were forgotten {why}.")
        holder.actions.clear()
        holder.unsaved_labels.clear()


def _bytes(session: Session) -> dict[int, int]:
    """By each file's id: its cells, and about as much again for what is worked out from them."""
    steps: list[Session | Step] = [session, *session.past, *session.future]
    works = [step.work for step in steps if step.work]
    works += [step.pending.work for step in steps if step.pending]
    return {id(file): 2 * file.size for work in works for file in work.files.files}


def _return_memory() -> None:
    """Arrow and glibc both keep what was freed, for later."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
