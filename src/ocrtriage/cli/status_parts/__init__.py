"""The parts of `status`, one module each. They are printed by rising `ORDER`.

A module defines `gather(catalog, settings)`, which returns anything that msgspec can write, and
`lines(gathered, settings)`. `status --json` gives what was gathered, under the module's name.
"""
