from ocrtriage.runners.broker.ledger import MAX_LOSSES, Ledger


def ledger_of(jobs):
    ledger = Ledger(lease_seconds=10)
    for job in jobs:
        ledger.add(job)
    return ledger


def test_jobs_may_lie_in_a_busy_queue_for_any_time():
    ledger = ledger_of("ab")
    ledger.take_batch(2, now=0)
    ledger.expire(1000, queue_is_empty=False)
    assert ledger.take_batch(2, 1000) == {}
    ledger.expire(1000, queue_is_empty=True)
    assert ledger.take_batch(2, 1000) == {0: "a", 1: "b"}


def test_a_job_that_a_later_one_overtook_was_lost():
    ledger = ledger_of("ab")
    ledger.take_batch(1, now=0)
    ledger.take_batch(1, now=1)
    ledger.renew(1, now=9)
    ledger.expire(11, queue_is_empty=False)
    assert ledger.take_batch(2, 11) == {0: "a"}


def test_an_outage_is_not_held_against_a_worker():
    ledger = ledger_of("ab")
    ledger.take_batch(2, now=0)
    ledger.renew(0, now=1)
    ledger.distrust_queue(now=50)
    ledger.expire(51, queue_is_empty=False)
    assert ledger.take_batch(2, 51) == {1: "b"}


def test_a_job_that_silences_every_worker_is_given_up():
    ledger, given_up = ledger_of("a"), []
    for now in range(0, 20 * MAX_LOSSES, 20):
        assert not given_up
        [ticket] = ledger.take_batch(8, now)
        ledger.renew(ticket, now)
        given_up = ledger.expire(now + 11, queue_is_empty=True)
    assert given_up == ["a"]
    assert not ledger.is_open(0)
