"""Lists the packages. The other metadata is in pyproject.toml, which cannot rename directories that it discovers."""

from setuptools import find_packages, setup

DATA_DIRECTORIES = {f"byname._{name}": name for name in ("examples", "firmware", "targets", "templates")}

setup(
    package_dir={"byname": "compiler", **DATA_DIRECTORIES},
    packages=["byname", *(f"byname.{name}" for name in find_packages("compiler")), *DATA_DIRECTORIES],
)
