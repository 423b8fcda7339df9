import pytest

from boyscout.rules.history_comment import narration


@pytest.mark.parametrize(
    "comment",
    [
        "Changed from a list to a set",
        "Updated to handle empty input",
        "Fixed the off-by-one error",
        "Now uses the cache",
        "This function now also validates the name",
        "We used to retry here",
        "Previously, this returned None",
        "No longer needed after the migration",
        "Timeout (was 30)",
        "Task 4: add paging",
        "Made static per code review.",
        "NEW: bulk mode",
        "We no longer round here",
        "Now rounds to cents",
        "Added for SHOP-482",
        "Fixed bug where the discount was ignored",
        "Previously we used the legacy rounding",
    ],
)
def test_a_comment_tells_history(comment):
    assert narration(comment, is_documentation=False)


@pytest.mark.parametrize(
    "comment",
    [
        "Updated by the scheduler on every tick",
        "Fixed width, so that columns line up",
        "The buffer is now empty",
        "Now we can release the lock",
        "Used to sort the rows",
        "Verify with the key we used to sign it",
        "Now results are sorted",
        "Now process the rest",
        "We no longer need the lock",
        "Restore the previously active tab",
        "Drop entries that are no longer valid",
        "New connections wait in the queue",
        "Deprecated: previously this was the default",
        "The order ships after review by a manager",
        "Keys used to be text",
        "Columns being changed from text to cents",
        "Removed: has no effect",
        "Writes one log per task.",
        "At most one vote per review.",
    ],
)
def test_a_comment_tells_of_the_running_program(comment):
    assert not narration(comment, is_documentation=False)
