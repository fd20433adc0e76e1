"""Output folders of searchable copies.

`sync` brings each folder to its wanted state. `fates` decides about the copies that are there, `writing` and
`mirror` list and make those that should be, and only `folder` changes anything on the disk.
"""
