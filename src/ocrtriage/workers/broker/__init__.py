"""The same jobs and the same supervisor on many machines, joined by Celery."""
