"""Carries the changes that `byname update` saved in an output directory over to a new build."""

from pathlib import Path

from ..core.errors import BynameError
from ..image.features import Features
from ..image.read import Image
from ..model.model_file import Model
from ..output.directory import CHANGES, open_build_directory
from ..output.saved_changes import load_store, serialize_store
from ..reference.update.changes import Store


class SavedChanges:
    """The changes in the output directory `directory`, read before the build replaces its image."""

    def __init__(self, directory: Path) -> None:
        self._directory, self._store = directory, None
        self.notes: list[str] = []  # for the user
        if (directory / CHANGES).exists():
            try:
                self._store = load_store(open_build_directory(directory))
            except BynameError as error:
                self.notes.append(f"{CHANGES} was left as it is, since the previous build cannot be read: {error}")

    @property
    def required_features(self) -> list[str]:
        """The features that the saved entries use, which the new library must have even if its catalogs do not."""
        records = self._store.records.values() if self._store else ()
        return sorted({feature for record in records for feature in record.required_features})

    def migrate_files(self, model: Model, image: Image, features: Features) -> tuple[dict[str, bytes], list[str]]:
        """Bind the changes to the new built-in `image`. Return the files to write, and the names of those to remove."""
        if not self._store:
            return {}, []
        store = Store(model, image, features)
        store.cleared_catalogs = self._store.cleared_catalogs
        store.bind_records(self._store.records.values(), is_same_image=False)
        if self._store.has_installed_image:
            self.notes.append("The installed catalog image was removed, so that the new build's catalog is used.")
        if store.records or store.cleared_catalogs:
            self.notes.append(f"The saved changes are kept. `byname update {self._directory} reset` drops them.")
        self.notes += store.describe_unapplied_changes()
        return serialize_store(self._directory, store)
