"""Handlers for the tests of the runners."""
