def _boyscout_recorder():
    # These are bound now, since a test may replace them later.
    import sys
    from os import O_APPEND, O_CREAT, O_WRONLY, close, environ, open, write

    seen = set()

    def record(number, value):
        # A process that a test started knows the test from its environment.
        test = sys.__dict__.get("_boyscout_test") or environ.get("BOYSCOUT_TEST", "")
        key = (number, "true" if value else "false", test)
        if key not in seen:
            seen.add(key)
            file = open("$folder/" + str(number) + key[1], O_WRONLY | O_CREAT | O_APPEND)
            write(file, (test + "\n").encode("utf-8", "replace"))
            close(file)
        return value

    return record


_boyscout_probe = _boyscout_recorder()
