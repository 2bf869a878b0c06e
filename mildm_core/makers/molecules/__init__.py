"""Bags of atoms or conformers, made from molecules with RDKit."""
