"""The book's claims, the claims that each proof cites, and the cells paired with each claim."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import Literal, Self

from sphinx.environment import BuildEnvironment

RESULT_KINDS = ("theorem", "lemma", "proposition", "corollary")
PROOF_KINDS = ("proof", "step")

type ChapterNumber = int | str | None  # such as 14 or "S1"; None on an unnumbered page
type CellRole = Literal["check", "demonstration", "illustration", "probe"]


@dataclass
class Claim:
    """A statement, a proof, a step of a proof or a labelled equation."""

    label: str
    kind: str
    page: str
    line: int | None
    name: str = ""  # such as "Theorem 1.19" or "(14a)"; ClaimIndex.get_name names a step
    title: str = ""
    parent: str | None = None  # the label of the result proved, or of the enclosing box
    is_exempt: bool = False  # whether it has the option :no-check:
    cited_labels: list[str] = field(default_factory=list)


@dataclass
class Cell:
    """A code cell."""

    anchor: str
    page: str
    line: int | None
    tags: list[str]
    checked_labels: list[str]  # its option :checks:
    library_names: list[str]  # the qualified names of condmean in its code, with repeats
    implementations: dict[str, list[str]]  # see execution/call_tracing.py
    check_kind: str | None  # the first word of the badge in its output, such as "exact"
    in_solution: bool
    paired_step: str | None = None  # the step just above it, if no :checks: names that step

    @property
    def labels(self) -> list[str]:
        """The labels of the claims that the cell is paired with."""
        if self.paired_step:
            return [self.paired_step, *self.checked_labels]
        return self.checked_labels

    @property
    def role(self) -> CellRole:
        """What the cell does for its claims. A probe is a cell that must raise."""
        if "raises-exception" in self.tags:
            return "probe"
        if "illustration" in self.tags or "figure" in self.tags:
            return "illustration"
        return "check" if self.check_kind else "demonstration"


def format_letters(number: int) -> str:
    """Write a positive integer in letters.

    >>> [format_letters(number) for number in (1, 26, 27)]
    ['a', 'z', 'aa']
    """
    letters = ""
    while number > 0:
        number, remainder = divmod(number - 1, 26)
        letters = ascii_lowercase[remainder] + letters
    return letters


def get_source_name(label: str) -> str | None:
    """Return the name of a result or equation that keeps its number from Durrett or the paper.

    >>> [get_source_name(label) for label in ("durrett-lem-1-3", "mw-eq-5", "chains-split")]
    ['Lemma 1.3', '(5)', None]
    """
    if match := re.fullmatch(r"durrett-(thm|lem)-(\d+)-(\d+)", label):
        kind = "Theorem" if match[1] == "thm" else "Lemma"
        return f"{kind} {match[2]}.{match[3]}"
    if match := re.fullmatch(r"mw-(step|thm-part|eq)-(\d+)", label):
        templates = {"step": "Step {}", "thm-part": "Main Theorem, part {}", "eq": "({})"}
        return templates[match[1]].format(match[2])
    return None


class ClaimNamer:
    """Names the statements and equations of one page, which must be passed in reading order.

    >>> namer = ClaimNamer("S1")
    >>> namer.assign_name("gap", "theorem"), namer.assign_name("rate", "equation")
    ('Theorem S1A', '(S1a)')
    """

    def __init__(self, chapter_number: ChapterNumber) -> None:
        self._prefix = str(chapter_number or "")
        self._statement_count = 0
        self._equation_count = 0

    def assign_name(self, label: str, kind: str) -> str:
        """Return the name of the page's next statement or equation."""
        if source_name := get_source_name(label):
            return source_name
        if kind == "equation":
            self._equation_count += 1
            return f"({self._prefix}{format_letters(self._equation_count)})"
        self._statement_count += 1
        return f"{kind.title()} {self._prefix}{format_letters(self._statement_count).upper()}"


@dataclass
class ClaimIndex:
    """Claims and cells in reading order. ``entries`` may repeat a label; ``claims`` does not."""

    entries: list[Claim]
    cells: list[Cell] = field(default_factory=list)

    @classmethod
    def from_environment(cls, env: BuildEnvironment, *, include_omitted: bool = False) -> Self:
        """Index the pages of this build and, optionally, the claims of the pages that it omits."""
        index = cls([])
        for page in env.config.condmean_chapters:
            metadata = env.metadata.get(page, {})
            index.entries += metadata.get("claims", [])
            index.cells += metadata.get("cells", [])
            if include_omitted and "claims" not in metadata:
                index.entries += env.config.condmean_omitted.get(page, [])
        return index

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The claims by label."""
        return {claim.label: claim for claim in self.entries}

    @cached_property
    def steps(self) -> dict[str | None, list[str]]:
        """The labels of each result's steps, by the label of the result."""
        steps = defaultdict(list)
        for claim in self.entries:
            if claim.kind == "step":
                steps[claim.parent].append(claim.label)
        return steps

    @cached_property
    def dependencies(self) -> dict[str, list[str]]:
        """The labels of the other statements that each statement's proof cites."""
        graph: dict[str, list[str]] = {}
        for claim in self.entries:
            if self.find_statement(claim.label) is claim:
                graph[claim.label] = []
        for claim in self.entries:
            proved = self.find_statement(claim.label)
            if proved is None:
                continue
            for label in claim.cited_labels:
                cited = self.find_statement(label)
                if cited and cited is not proved and cited.label not in graph[proved.label]:
                    graph[proved.label].append(cited.label)
        return graph

    @cached_property
    def _cells_by_label(self) -> dict[str, list[Cell]]:
        cells_by_label = defaultdict(list)
        for cell in self.cells:
            if cell.role != "probe":
                for label in dict.fromkeys(cell.labels):
                    cells_by_label[label].append(cell)
        return cells_by_label

    def get_step_letter(self, step: Claim) -> str:
        """Return the letter of ``step`` within its proof, such as "(b)"."""
        step_number = self.steps[step.parent].index(step.label) + 1
        return f"({format_letters(step_number)})"

    def get_name(self, label: str) -> str:
        """Return the text of a reference to ``label``."""
        claim = self.claims.get(label)
        if claim is None:
            return get_source_name(label) or label
        if claim.kind == "step" and claim.parent:
            return self.get_name(claim.parent) + self.get_step_letter(claim)
        return claim.name

    def find_cells(self, label: str) -> list[Cell]:
        """Return the cells paired with ``label``, except those that must raise."""
        return self._cells_by_label.get(label, [])

    def find_statement(self, label: str | None) -> Claim | None:
        """Return the statement that ``label`` belongs to. An equation in the prose has none."""
        visited = set()
        while label in self.claims and label not in visited:
            visited.add(label)
            claim = self.claims[label]
            if claim.kind not in (*PROOF_KINDS, "equation"):
                return claim
            label = claim.parent
        return None
