"""Pictures as bags of a pretrained encoder's patches.

`loading` reads a file, `grid` says where its patches lie, `weights` finds the encoder's files,
`encoder` runs it, and `drawing` shows an explanation. Only `encoder` imports torch.
"""
