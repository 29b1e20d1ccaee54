"""`scm_rt`, our extension of the Spatial Coding Model to milliseconds and errors. docs/scm-rt.md describes it.

A prediction has three steps. `features` describes each trial, with the help of `network` and `terms`. The
`mechanisms` turn the features into a drift and a time. `response` turns those into responses.
"""
