"""The files that keep models and projects. docs/models.md describes their format."""
