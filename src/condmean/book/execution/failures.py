"""Decide from a task's outputs whether it fails the build, and say why."""

from __future__ import annotations

from condmean._runtime.runner import Output
from condmean.book.execution.worker import Task


def describe_failure(task: Task, outputs: list[Output], allows_stderr: bool) -> str | None:
    """Return a message, with a remedy, if these outputs of ``task`` must fail the build."""
    exception = find_exception(outputs)
    if exception and not task.raises:
        traceback = "\n".join(exception["traceback"])
        remedy = "Fix it, or tag the cell raises-exception if it is meant to raise"
        if task.inline:
            remedy = "Fix the {eval} expression, or define its names in an earlier cell"
        elif exception["ename"] == "CheckFailed":
            remedy = "Correct the claim, or the computation that disagrees with it"
        elif exception["ename"] == "ModuleNotFoundError":
            remedy = "Install the module in the environment of condmean, or correct its name"
        elif exception["ename"] == "StdinNotImplementedError":
            remedy = "A build cannot answer input(). Tag the cell skip-execution"
        return f"the code failed:\n{traceback}\n{remedy}"
    if task.raises and not exception:
        return "the cell is tagged raises-exception, but raised nothing. Remove the tag"
    for output in outputs:
        if output.get("name") == "stderr" and not allows_stderr:
            remedy = "Remove the cause, or silence it with warnings.filterwarnings"
            return f"the code wrote to standard error:\n{output['text'].rstrip()}\n{remedy}"
    return None


def find_exception(outputs: list[Output]) -> Output | None:
    """Return the output that describes an uncaught exception, if there is one."""
    return next((output for output in outputs if output["output_type"] == "error"), None)
