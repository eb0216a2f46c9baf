"""Is the right thing recalled?

Answers are scored against the data's own labels, with no judge model. Stores are filled anew on each run, since
reading the text is part of what is measured.
"""

from collections import defaultdict
from statistics import mean

from .. import baselines, datasets
from ..datasets import Consolidation, Conversation
from ..lab import Lab, say
from ..product import NAME, Stillso
from ..report import Cell, Report, Table
from ..workload import USER

CUTS = (5, 10)


def rankings(lab: Lab, conversation: Conversation) -> dict[str, list[list[str]]]:
    """For each system and each question, the ids of the turns that it finds."""
    queries = [query for query, _ in conversation.questions]
    with Stillso(lab, lab.folder()) as stillso:
        for session, messages in conversation.sessions.items():
            stillso.call("append", user=USER, session=session, messages=messages)
        replies = [stillso.call("recall", user=USER, query=query, kinds=["message"]) for query in queries]
    found = {NAME: [[hit["metadata"]["turn"] for hit in reply["results"]] for reply in replies]}
    turns = [turn for messages in conversation.sessions.values() for turn in messages]
    for name, search in baselines.searches(lab.model, [f"{turn['name']}: {turn['content']}" for turn in turns]).items():
        found[name] = [[turns[place]["metadata"]["turn"] for place in search(query)] for query in queries]
    return found


def evidence_recall(lab: Lab, conversations: list[Conversation]) -> Table:
    shares: dict[str, list[list[float]]] = defaultdict(list)
    for conversation in conversations:
        for name, found in rankings(lab, conversation).items():
            for turns, (_, evidence) in zip(found, conversation.questions, strict=True):
                shares[name].append([len(evidence & set(turns[:cut])) / len(evidence) for cut in CUTS])
    heading = f"LoCoMo: {len(conversations)} conversations, {len(shares[NAME]):,} questions"
    rows: list[list[Cell]] = [
        [name, *(100 * mean(column) for column in zip(*scores, strict=True))] for name, scores in shares.items()
    ]
    return Table([heading, *(f"Evidence in the first {cut}, %" for cut in CUTS)], rows)


def consolidated(lab: Lab, data: Consolidation) -> Table:
    def scores(is_right: list[list[bool]]) -> list[Cell]:
        return [100 * sum(marks) / len(marks) for marks in is_right]

    with Stillso(lab, lab.folder()) as stillso:

        def answers(question: str, answer: str) -> bool:
            hits = stillso.call("recall", user=USER, query=question, kinds=["fact"], limit=1)["results"]
            value = str(hits[0]["value"]) if hits else ""
            # "The city of Rodez" answers, but a whole sentence kept as a value does not.
            return answer.lower() in value.lower() and len(value.split()) - len(answer.split()) <= 3

        for sentence in data.sentences:
            stillso.call("remember", user=USER, text=sentence, cardinality="one")
        rows = [[NAME, *scores([[answers(*item) for item in items] for items in data.questions.values()])]]
    lowered = [sentence.lower() for sentence in data.sentences]
    for name, search in baselines.searches(lab.model, data.sentences).items():
        marks = [[a.lower() in lowered[search(q)[0]] for q, a in items] for items in data.questions.values()]
        rows.append([name, *scores(marks)])
    columns = [f"{kind}, % of {len(items)}" for kind, items in data.questions.items()]
    return Table([f"FactConsolidation: {len(data.sentences):,} facts", *columns], rows)


def run(lab: Lab) -> Report:
    conversations = datasets.read(lab.locomo, datasets.locomo) if lab.locomo else None
    facts = datasets.read(lab.consolidation, datasets.consolidation) if lab.consolidation else None
    tables = []
    if conversations:
        tables.append(evidence_recall(lab, conversations[:1] if lab.tiny else conversations))
    if facts:
        tables.append(consolidated(lab, facts))
    if not tables:
        say("quality is left out: it needs --locomo or --consolidation")
    return Report(tables)
