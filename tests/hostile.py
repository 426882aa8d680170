"""A workspace in which all that users can type holds markup, SQL, a formula and a terminal escape."""

import specaudit
from labelling import label, opened, prompts
from simulate import clean_votes, longer, voted
from team import TODAY, Team

TEXT = "=1+1 <img src=x> [red]'); DROP--\x1b[2J"


def hostile_team(folder):
    team = Team(folder)
    workspace, said = team.workspace, {"author": TEXT, "message": TEXT}
    spec = specaudit.new_spec(workspace, "support", "support")
    rubric = specaudit.new_rubric(workspace, "support", "support", "support")
    for file, places in ((spec, ["be_brief.title", "be_brief.text"]), (rubric, ["resolution.title"])):
        for place in ("title", *places):
            file.draft = file.draft.set(place, TEXT)
        specaudit.publish(file, **said)
    rows = [
        row
        | {name: f"{TEXT} {row[name]}" for name in ("prompt", "response_a", "response_b")}
        | {
            "winner": longer(row),
            TEXT: TEXT[at % 2 :],
            "model_a": TEXT,
            "model_b": "other",
            "id": f"{TEXT}{at}",
        }
        | {"split": TEXT if at % 5 else "train", "rationale": TEXT}
        for at, row in enumerate(clean_votes(60))
    ]
    votes = [*voted(rows, {TEXT: 1}, judge_kind="model"), *rows, rows[0] | {"winner": TEXT}]
    team.add(votes, rubric="support", **said)
    team.sign("submit", "lead", message=TEXT)
    team.sign(
        "approve",
        "auditor",
        message=TEXT,
        waivers=[
            specaudit.Waiver(gate=gate, reason=TEXT, scope=TEXT, expires=TODAY.replace(year=2999, day=1))
            for gate in team.run.blockers()
        ],
    )
    specaudit.register_model(workspace, "scorer", "reward", datasets=["data"], artifact=TEXT, **said)
    card = specaudit.open_card(workspace, "data")
    card.draft = card.draft.set("title", TEXT).set("summary", TEXT)
    card.save()
    specaudit.quote_pair(workspace, "data", 1)
    asked = [row | {"prompt": f"{TEXT} {row['prompt']}", "topic": TEXT} for row in prompts(10)]
    first = opened(workspace, asked, people="seats: 2, overlap: 1")
    for name, accuracy in (("one@example.org", 1), ("two@example.org", 0)):
        label(first.desk(name), accuracy)
    return team
