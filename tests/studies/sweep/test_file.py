import shutil
from pathlib import Path

import pytest

from genbound.studies.sweep import running
from genbound.studies.sweep.store import result_file
from tests.studies.sweep.support import lines_of

FIXTURES = Path(__file__).parent / "fixtures"
FLAGS = "--over", "delta=0.2,0.05", "--over", "n=2,3", "--only", "mi,moment", "--output", "run.jsonl"
FILE = Path("run.jsonl")


@pytest.fixture
def computed(monkeypatch):
    """The points that workers were given."""
    given, evaluate = [], running.evaluate
    monkeypatch.setattr(
        running, "evaluate", lambda study, batch: given.extend(batch) or evaluate(study, batch)
    )
    return given


def test_the_file_is_a_header_and_then_the_json_output(sweep):
    done = sweep(*FLAGS, "--format", "json")
    assert FILE.read_text().partition("\n")[2] == done.out
    assert [tuple(line["point"].values()) for line in lines_of(done.out)] == [
        (0.2, 2),
        (0.2, 3),
        (0.05, 2),
        (0.05, 3),
    ]
    assert sorted(path.name for path in Path().iterdir()) == ["run.jsonl", "spec.yaml"]


def test_resuming_from_a_cut_anywhere_computes_just_the_rest(sweep, computed):
    table, whole = sweep(*FLAGS).out, FILE.read_bytes()
    ends = [index + 1 for index, byte in enumerate(whole) if byte == ord("\n")]
    for cut in (0, 30, ends[0] - 1, ends[0], ends[1] + 50, ends[2], ends[4] - 1, ends[4]):
        FILE.write_bytes(whole[:cut])
        computed.clear()
        done = sweep(*FLAGS, "--resume")
        assert (done.status, done.out, FILE.read_bytes()) == (0, table, whole)
        assert len(computed) == sum(end > cut for end in ends[1:])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ([], "--resume to continue it"),
        (["--resume", "--seed", 1], "other engine flags"),
        (["--resume", "--force", "--sigma", "range"], "other overrides"),
        (["--resume", "--over", "m=2"], "another grid"),
        (["--resume", "--only", "union"], "another --only"),
        (["--force", "--only", "nonsense"], "no bound"),
    ],
)
def test_another_run_leaves_the_file_alone(sweep, more, cause):
    sweep(*FLAGS)
    before = FILE.read_bytes()
    done = sweep(*FLAGS, *more)
    assert (done.status, FILE.read_bytes()) == (2, before)
    assert cause in done.err


def test_a_changed_spec_is_refused_but_a_comment_is_no_change(sweep):
    sweep(*FLAGS)
    spec = Path("spec.yaml")
    spec.write_bytes(spec.read_bytes() + b"\n# a remark\n")
    assert sweep(*FLAGS, "--resume").status == 0
    spec.write_bytes(spec.read_bytes().replace(b"[0.5, 0.3, 0.2]", b"[0.4, 0.4, 0.2]"))
    assert "made with another spec" in sweep(*FLAGS, "--resume").err
    assert sweep(*FLAGS, "--force").status == 0
    assert len(lines_of(FILE)) == 5


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [b"my notes, with no line end"], "not a sweep's file"),
        (lambda lines: lines[1:], "not a sweep's file"),
        (lambda lines: [lines[0].replace(b'"version": 1', b'"version": 2')], "Upgrade genbound"),
        (lambda lines: [*lines[:2], b"\0\0\n", *lines[3:]], "run.jsonl:3"),
        (lambda lines: [*lines, lines[1]], "run.jsonl:6"),
        (lambda lines: [lines[0], lines[1].replace(b'"exact"', b'"exacd"')], "run.jsonl:2"),
    ],
)
def test_a_foreign_or_damaged_file_is_left_alone(sweep, damage, cause):
    sweep(*FLAGS)
    FILE.write_bytes(content := b"".join(damage(FILE.read_bytes().splitlines(keepends=True))))
    done = sweep(*FLAGS, "--resume")
    assert (done.status, FILE.read_bytes()) == (2, content)
    assert cause in done.err


def test_two_sweeps_cannot_write_to_one_file(sweep):
    pytest.importorskip("fcntl")
    with result_file(FILE, {}):
        done = sweep(*FLAGS, "--force")
    assert done.status == 2 and "another sweep is writing" in done.err


def test_a_file_of_version_1_still_resumes(sweep, computed):
    """Never regenerate the fixture: it stands for users' files. It lacks n = 3, and lists only two bounds."""
    shutil.copy(FIXTURES / "version-1.jsonl", FILE)
    flags = FIXTURES / "coin.yaml", "--over", "n=2..4", "--output", FILE, "--resume"
    done = sweep(*flags, "--format", "json")
    assert (done.status, computed) == (0, [{"n": "3"}])
    lines = lines_of(done.out)
    assert [lines[0], lines[2]] == lines_of(FIXTURES / "version-1.jsonl")[1:]
    errors = [line["exact"]["generalization_error"] for line in lines]
    assert errors == pytest.approx([2 * 0.3 * 0.7 / n for n in (2, 3, 4)], rel=1e-9)
    assert all(list(line["bounds"]) == ["mi", "moment"] for line in lines)
    assert "0.1050" in sweep(*flags).out
