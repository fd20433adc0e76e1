"""The work that runs in worker processes. `running` and `session` hand it out.

A job's module defines `KIND`, a `JobKind` whose `handler` is the module's `__name__`, and
`run(job, context)`. If it also defines `fetch(job, context)`, its result is `run`'s third
argument; where it waits for a network, it runs in a thread while the job before is still at work.
"""
