"""Real `git commit`, and what the hook said of it."""


def stopped(project, *args, cwd=".", saying="boyscout: quality dropped"):
    done = project.run("git", "commit", "-m", "change", *args, cwd=cwd)
    assert done.returncode == 1 and saying in done.stdout and "Traceback" not in done.stdout, done.stdout
    return done.stdout


def passed(project, *args, cwd=".", saying="boyscout: pass"):
    done = project.run("git", "commit", "-m", "change", *args, cwd=cwd)
    assert done.returncode == 0 and saying in done.stdout, done.stdout
    return done.stdout


def suggested(output, holding):
    """The first command that the hook printed with these words in it."""
    commands = (line.strip() for line in output.splitlines() if line.lstrip().startswith(("git ", "/")))
    return next(command for command in commands if holding in command)
