"""From columns to bags: which column is the bag, the label, the group, and which are features.

A role is settled unasked only where the file allows one reading. Values decide; names only suggest.
"""

from mildm_core.io.roles.settling import Roles

__all__ = ["Roles"]
