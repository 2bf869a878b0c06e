"""Which instances and which features a model's answers rest on.

`evidence` asks the model about each instance, `telling` draws the line between the telling
instances and the rest, `contrasts` measures how each feature sets them apart, `skill` checks that
the model learned anything, and `ranking` puts these together in the words of `sentences`.
"""
