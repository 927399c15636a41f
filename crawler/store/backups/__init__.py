"""Backups that need no pg_dump: rows as COPY's text, which every version of PostgreSQL reads.

A backup holds no definitions. It names its migrations, and they make the tables again.
"""
