"""The meaning of the columns of users' tables, shared by stimulus lists, word lists and human data.

A header or a setting selects a column (`roles`, `selection`). The column's values can only confirm the choice or
stop the run.
"""
