"""Code that runs in the worker: Windows Python, under Wine where the host is not Windows.

The worker has only the standard library. The host imports these modules too, to name their functions and
records, so a DLL is loaded on first use and never at import.
"""
