"""The worker's loop: read a pickled call, make it, and write back its result or its exception."""

import os
import pickle


def serve() -> None:
    requests = os.fdopen(0, "rb")
    # A DLL that prints must not corrupt the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while requests.peek(1):
        try:
            function, arguments, keywords = pickle.load(requests)
            reply = pickle.dumps((function(*arguments, **keywords), None))
        except Exception as error:
            reply = pickle.dumps((None, error))
        replies.write(reply)
        replies.flush()
