from ocrtriage.workers.broker.leases import MAX_LOSSES, LeaseTable


def ledger_of(jobs):
    leases = LeaseTable(lease_seconds=10)
    for job in jobs:
        leases.add(job)
    return leases


def test_jobs_may_lie_in_a_busy_queue_for_any_time():
    leases = ledger_of("ab")
    leases.take_batch(2, now=0)
    leases.expire(1000, queue_is_empty=False)
    assert leases.take_batch(2, 1000) == {}
    leases.expire(1000, queue_is_empty=True)
    assert leases.take_batch(2, 1000) == {0: "a", 1: "b"}


def test_a_job_that_a_later_one_overtook_was_lost():
    leases = ledger_of("ab")
    leases.take_batch(1, now=0)
    leases.take_batch(1, now=1)
    leases.renew(1, now=9)
    leases.expire(11, queue_is_empty=False)
    assert leases.take_batch(2, 11) == {0: "a"}


def test_an_outage_is_not_held_against_a_worker():
    leases = ledger_of("ab")
    leases.take_batch(2, now=0)
    leases.renew(0, now=1)
    leases.distrust_queue(now=50)
    leases.expire(51, queue_is_empty=False)
    assert leases.take_batch(2, 51) == {1: "b"}


def test_a_job_that_silences_every_worker_is_given_up():
    leases, given_up = ledger_of("a"), []
    for now in range(0, 20 * MAX_LOSSES, 20):
        assert not given_up
        [ticket] = leases.take_batch(8, now)
        leases.renew(ticket, now)
        given_up = leases.expire(now + 11, queue_is_empty=True)
    assert given_up == ["a"]
    assert not leases.is_open(0)
