"""The one setting that pyproject.toml cannot express: found packages beside a renamed folder."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["mildm_core*", "mildm_gui*"]), "mildm_resources"],
    package_dir={"mildm_resources": "resources"},
)
