"""Applies changes to a build: to a device, and to the saved changes that the reference uses."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from ..core.changes import Change, ChangeError, Put, Uninstall
from ..core.errors import BynameError
from ..output.catalog_diff import CatalogUpdate, diff_catalogs
from ..output.directory import BuildDirectory, open_build_directory
from ..output.publish import lock_directory
from ..output.saved_changes import create_empty_store, load_store, save_store
from ..reference.update.changes import Store
from .connect import connect_device, is_ephemeral_device
from .device import Device


@dataclass(frozen=True)
class UpdateResult:
    changed: int
    unchanged: int  # changes that had no effect, and wrote nothing
    entries: int  # visible after the update
    used: int | None = None  # bytes of the device's store
    capacity: int | None = None
    unapplied: tuple[str, ...] = ()  # a sentence for each saved change whose entry no longer exists


def check_device_changes(device: Device, output_directory: BuildDirectory) -> None:
    """Raise unless a board has the changes that are saved in `output_directory`."""
    if not is_ephemeral_device(device.link.name) and not device.updater.matches_store(load_store(output_directory)):
        raise BynameError(
            f"the catalog on {device.link.name} has other changes than those saved in {output_directory.path}. "
            f"To send those, run `byname update {output_directory.path} resend --on {device.link.name}`."
        )


def apply_changes(
    path: Path, request: Sequence[Change] | CatalogUpdate, where: str | None, resend: bool
) -> UpdateResult:
    """Apply `request` to the build at `path`, and to the device `where` unless that is None."""
    with lock_directory(path), ExitStack() as stack:
        output_directory = open_build_directory(path)
        is_reset = not isinstance(request, CatalogUpdate) and [*request[:1]] == [Uninstall(drop_changes=True)]
        store = create_empty_store(output_directory) if is_reset else load_store(output_directory)
        changes = diff_catalogs(store, request) if isinstance(request, CatalogUpdate) else request
        trial_store = copy(store)  # so that an invalid change is found before any is sent
        for change in changes:
            trial_store.apply_change(change)
        source = replace(output_directory, ignore_changes=True) if is_reset else output_directory
        device = stack.enter_context(connect_device(source, where)) if where else None
        if device and resend:
            device.updater.resend_store(store)
        elif device and not is_reset:
            check_device_changes(device, output_directory)
        stack.callback(save_store, output_directory, store)
        # A reset drops the saved changes, although it does not alter the empty store.
        changed_count = int(is_reset and output_directory.has_changes) + _commit_changes(store, changes, device)
        if device and store.needs_resend:
            device.updater.resend_store(store)
        state = device.updater.get_state() if device else None
        return UpdateResult(
            changed=changed_count,
            unchanged=len(changes) - changed_count,
            entries=len(store.create_view().visible_entries),
            used=state.used if state else None,
            capacity=state.capacity if state else None,
            unapplied=tuple(store.describe_unapplied_changes()),
        )


def _commit_changes(store: Store, changes: Sequence[Change], device: Device | None) -> int:
    """Send each of `changes` to `device`, and then apply it to `store`. Return how many altered the store."""
    changed_count = 0
    for index, change in enumerate(tqdm(changes, "update", disable=None, delay=1, leave=False)):
        commit = store.prepare_change(change)
        try:
            # A board also gets a change with no effect here, since `matches_store` cannot detect every difference.
            if device and (commit or not is_ephemeral_device(device.link.name)):
                device.updater.apply_change(store.scale_popularity(change) if isinstance(change, Put) else change)
        except ChangeError as error:
            progress = f" The {index:,} changes before it were made." if index else ""
            raise ChangeError(error.code, f"{error}{progress}") from error
        if commit:
            commit()
            changed_count += 1
    return changed_count
