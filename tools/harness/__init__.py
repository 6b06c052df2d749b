"""Throw-away servers, processes and checks for the tests, the demo and the chaos run.

Every module needs the standard library alone, except `sql` (psycopg) and `queues` (pika).
"""
