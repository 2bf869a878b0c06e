"""Asking about the files of a folder that cannot be read, or are unlike the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import Request, stem_of, suffix_of
from mildm_core.io.study.bag_files import Part
from mildm_core.io.study.listing import matching, shared_length
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some

_MOST_QUESTIONS = 6
_MOST_SINGLED_OUT = 5


def names_of(parts: Sequence[Part]) -> list[str]:
    return [name for part in parts for name in part.names]


def _only(wanted: list[str], others: list[str]) -> list[Answer]:
    """The answer that takes just these files, if a pattern tells them from the others."""
    first = wanted[0]
    ending = first[len(first) - shared_length([name[::-1] for name in wanted]) :]
    folder = first[: shared_length(wanted)].rpartition("/")[0]
    for pattern in f"*{suffix_of(wanted[0])}", f"*{ending}", f"{folder}/*":
        if len(matching(wanted, [pattern])) == len(wanted) and not matching(others, [pattern]):
            return [Answer(f"Only {pattern}: {counted(len(wanted), 'file')}", {"files": pattern})]
    return []


def _without(odd: list[str], usual: list[str], request: Request) -> list[Answer]:
    """The answers that do without some files."""
    if len(odd) > _MOST_SINGLED_OUT and not request.options.files and (only := _only(usual, odd)):
        return only
    return [Answer(f"Leave out {name_some(odd, 3)}", {"leave_out": odd})]


def check_one_format(names: list[str]) -> None:
    """The same bags may lie in a folder twice, as FCS files and as their exports."""
    by_suffix: dict[str, list[str]] = {}
    for name in names:
        by_suffix.setdefault(suffix_of(name), []).append(name)
    kinds = sorted(by_suffix.values(), key=len, reverse=True)
    stems = [{folded(stem_of(name.rpartition("/")[2])) for name in kind} for kind in kinds[:2]]
    if len(stems) == 2 and len(shared := stems[0] & stems[1]) >= max(2, len(stems[1]) / 2):
        text = f"Bags such as {min(shared)} are there in more than one format. Which is to be read?"
        answers = [
            Answer(f"{counted(len(own), f'{suffix} file')}", {"files": f"*{suffix}"})
            for suffix, own in by_suffix.items()
            if len(own) > 1
        ]
        raise ChoiceNeeded(Question(text, tuple(answers)))


def about_unreadable(
    problems: Mapping[str, DataError], usual: list[str], request: Request
) -> list[Question]:
    """A question for each kind of trouble. Those that the files' readers ask come once."""
    by_cause: dict[str, list[str]] = {}
    asked: dict[str, Question] = {}
    for name, problem in problems.items():
        if isinstance(problem, ChoiceNeeded):
            for question in problem.questions:
                flags = str([answer.flags for answer in question.answers])
                asked.setdefault(flags, Question(f"{name}: {question.text}", question.answers))
        else:
            by_cause.setdefault(str(problem), []).append(name)
    causes = list(by_cause.items())
    if len(causes) > _MOST_QUESTIONS:
        first, cause = causes[0][1][0], causes[0][0]
        causes = [(f"{first}: {cause}", [name for _, names in causes for name in names])]
    questions = list(asked.values())[:_MOST_QUESTIONS]
    for cause, names in causes:
        text = f"Cannot read {name_some(names, 10)}. {cause}"
        questions.append(Question(text, tuple(_without(names, usual, request))))
    return questions


def about_differences(usual: list[Part], odd: list[Part], request: Request) -> list[Question]:
    """A question for each kind of file whose columns differ in a way that matters."""
    ignored = {folded(part) for name in request.options.ignore for part in (name, *name.split(","))}
    needed = request.features and {folded(feature.name) for feature in request.features}
    model, kinds = usual[0], dict[frozenset[str], list[Part]]()
    for part in odd:
        kinds.setdefault(part.heading, []).append(part)
    questions = []
    for heading, parts in kinds.items():
        differing = (heading ^ model.heading) - ignored
        if differing & needed if needed and model.has_names else differing:
            lacks, extra = (
                [column.name for column in own.table.columns if folded(column.name) in differing]
                for own in (model, parts[0])
            )
            questions.append(_about_columns(parts, usual, lacks, extra, request))
    if len(questions) > _MOST_QUESTIONS:
        text = f"{counted(len(names_of(odd)), 'file')} have other columns than the rest. "
        answers = _without(names_of(odd), names_of(usual), request)
        counts = Counter(key for heading in (*kinds, model.heading) for key in heading)
        names = {c.name: 0 for p in (model, *odd) for c in p.table.columns}
        partial = [name for name in names if counts[folded(name)] <= len(kinds)]
        if len(partial) < len(names):
            answers.append(Answer("Use only the columns that all files have", {"ignore": partial}))
        return [Question(text + questions[0].text, tuple(answers))]
    return questions


def _about_columns(
    odd: list[Part], usual: list[Part], lacks: list[str], extra: list[str], request: Request
) -> Question:
    names, others = names_of(odd), names_of(usual)
    table, model = odd[0].table, usual[0].table
    answers = _without(names, others, request)
    if len(names) > _MOST_SINGLED_OUT and not request.options.files:
        answers += _only(names, others)
    subject = f"{name_some(names)} {'has' if len(names) == 1 else 'have'}"
    rest = others[0] if len(others) == 1 else f"{counted(len(others), 'other file')}"
    if not (odd[0].has_names and usual[0].has_names):
        header = "" if table.has_header == model.has_header else " Only some files have a header."
        text = (
            f"{subject} {counted(len(table.columns), 'column')}, against {len(model.columns):,} in "
            f"{rest}.{header} Every bag needs the same features."
        )
        return Question(text, tuple(answers))
    found = [f"no {name_some(lacks)}"] if lacks else []
    found += [f"{name_some(extra)} besides"] if extra else []
    text = f"Unlike {rest}, {subject} {', and '.join(found)}. Every bag needs the same columns."
    if len(lacks) == len(model.columns) and not odd[0].is_measured:
        text = (
            f"{subject} none of the columns of {rest}, and no column that names them. A sheet of "
            f"labels needs a row for each file, and a column of names such as {others[0]}."
        )
    elif len(lacks) < len(model.columns) / 2:
        words = f"Do without {name_some(lacks + extra, 3)} in every file"
        answers.append(Answer(words, {"ignore": lacks + extra}))
    if len(lacks) == len(extra) <= len(model.columns) / 2 and (
        pairs := _likely_pairs(extra, lacks)
    ):
        words = name_some([f"{own} is {name}" for own, name in pairs], 3)
        answers.insert(0, Answer(words, {"match": [f"{own}={name}" for own, name in pairs]}))
    return Question(text, tuple(answers))


def _likely_pairs(extra: list[str], lacks: list[str]) -> list[tuple[str, str]]:
    """Each odd column with the usual one that it is spelled most like, if that pairs them all."""
    if len(extra) > 50:
        return []
    pairs = [(own, get_close_matches(own, lacks, 1, cutoff=0)[0]) for own in extra]
    return pairs if len({name for _, name in pairs}) == len(pairs) else []
