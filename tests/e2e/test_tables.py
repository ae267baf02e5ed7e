"""Tables as other tools write them, through the command line."""

import gzip
import json
import random

import pandas
import pytest

from program import FIXTURES, csv_rows, flowbpf

FORMS = sorted((FIXTURES / "tables").iterdir())


def train(folder, *args, **options):
    """Returns the model's file and what was said."""
    path = folder / "model.json"
    return path, flowbpf("train", *args, "-o", path, **options).stderr


def trained(folder, *args, **options):
    return json.loads(train(folder, *args, **options)[0].read_text())


def classes(table, model):
    done = flowbpf("classify", "--table", table, "--model", model, "--format", "csv")
    return [row["class"] for row in csv_rows(done.stdout)]


def write(folder, text, name="table.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture
def frame():
    rng = random.Random(1)
    rows = [(rng.randrange(40, 1500), rng.random() * 2000) for _ in range(300)]
    return pandas.DataFrame([(size, gap, "bulk" if size > 700 else "chat, slow" if gap > 900
                              else "chat") for size, gap in rows], columns=["size", "gap", "class"])


@pytest.mark.parametrize("form", FORMS, ids=lambda path: path.name)
def test_every_form_of_a_table_gives_the_same_model(tmp_path, form):
    def text_of(table):
        return train(tmp_path, "--table", table, "--algo", "nb")[0].read_text().lower()

    assert text_of(form) == text_of(FIXTURES / "tables" / "plain.csv")


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"},
                                   {"decimal": ","}, {"quoting": 1, "encoding": "utf-8-sig"},
                                   {"compression": "gzip", "lineterminator": "\r\n"}], ids=str)
def test_what_pandas_writes_is_read_to_the_last_bit(tmp_path, frame, style):
    frame.to_csv(tmp_path / "plain.csv", index=False, float_format="%.25e")
    frame.to_csv(tmp_path / "styled.csv", **style)
    assert (trained(tmp_path, "--table", tmp_path / "styled.csv", "--algo", "nb")
            == trained(tmp_path, "--table", tmp_path / "plain.csv", "--algo", "nb"))


def test_a_model_finds_its_columns_in_any_order_and_case(tmp_path, frame):
    frame.to_csv(tmp_path / "a.csv")
    frame[["gap", "size"]].rename(columns=lambda name: f" {name.upper()} ").to_csv(
        tmp_path / "b.csv", index=False)
    model, _ = train(tmp_path, "--table", tmp_path / "a.csv")
    assert classes(tmp_path / "b.csv", model) == list(frame["class"])


def test_a_lacking_feature_is_refused_by_name(tmp_path, frame):
    frame.to_csv(tmp_path / "a.csv")
    frame.drop(columns="gap").to_csv(tmp_path / "b.csv")
    model, _ = train(tmp_path, "--table", tmp_path / "a.csv")
    done = flowbpf("classify", "--table", tmp_path / "b.csv", "--model", model, status=1)
    assert "lacks the feature 'gap'" in done.stderr


def test_tables_are_joined_by_column_name_and_may_be_piped(tmp_path, frame):
    frame[100:][["gap", "size", "class"]].to_csv(tmp_path / "rest.csv")
    frame.to_csv(tmp_path / "whole.csv")
    assert (trained(tmp_path, "--table", "-", tmp_path / "rest.csv", input=frame[:100].to_csv())
            == trained(tmp_path, "--table", tmp_path / "whole.csv"))


def test_identifying_columns_are_left_out_unless_named(tmp_path):
    names = ["id", "expiration_id", "src_ip", "src_mac", "Destination Port", "peer", "seen",
             "bidirectional_first_seen_ms", "application_category_name"]
    row = "{0},0,10.0.0.{0},aa:bb:cc:00:00:0{0},{0},fd00::{0},2020-01-0{0} 10:00,{0},Web,5,9,c{0}\n"
    table = write(tmp_path, ",".join(names) + ",flow_iat,transport_bytes,application_name\n"
                  + row.format(1) + row.format(2))
    model, said = train(tmp_path, "--table", table)
    assert json.loads(model.read_text())["features"] == ["flow_iat", "transport_bytes"]
    assert all(f"{name} (" in said for name in names)
    named = trained(tmp_path, "--table", table, "--features", "destination_port")
    assert named["features"] == ["Destination Port"]


def test_categories_keep_their_meaning_in_another_table(tmp_path):
    first = write(tmp_path, "proto,state,class\n"
                  + "tcp,FIN,a\ntcp,RST,b\nudp,FIN,c\nudp,RST,c\n" * 9)
    other = write(tmp_path, "state,protocol\nRST,6\nNEW,17\nFIN,6\n", "other.csv")
    model, _ = train(tmp_path, "--table", first)
    assert json.loads(model.read_text())["features"] == ["protocol", "state=FIN", "state=RST"]
    assert classes(other, model) == ["b", "c", "a"]


def test_a_column_is_not_both_a_number_and_a_category(tmp_path):
    table = write(tmp_path, "x,class\n1,a\n2,b\n")
    done = flowbpf("train", "--table", table, "--features", "x=1,x", "-o", "-", status=1)
    assert "'x' and 'x=1' read one column as a number and as a category" in done.stderr


def test_a_column_of_words_may_share_a_plain_name_with_a_feature(tmp_path):
    table = write(tmp_path, "followup,reply\n" + "soon,yes\nnever,no\n" * 5)
    model = trained(tmp_path, "--table", table)
    assert sorted(model["features"]) == ["followup=never", "followup=soon"]
    assert sorted(model["classes"]) == ["no", "yes"]


def test_netmates_names_are_ours_and_proto_can_be_the_label(tmp_path):
    table = write(tmp_path, "min_fpktl,proto,Total Fvolume\n40,6,100\n28,17,60\n")
    model = trained(tmp_path, "--table", table, "--label-column", "proto")
    assert (model["features"], model["classes"]) == (["minfpktl", "fbytes"], ["17", "6"])


def test_netmates_own_output_needs_no_header(tmp_path):
    row = "10.0.0.1,4000,10.0.0.2,80,6," + "7," * 39
    model = trained(tmp_path, "--table", write(tmp_path, f"{row}web\n{row}mail\n"))
    assert model["features"][:3] == ["protocol", "fpackets", "fbytes"]
    assert len(model["features"]) == 40


def test_class_codes_are_names_and_rows_without_one_are_counted(tmp_path):
    model, said = train(tmp_path, "--table", write(tmp_path, "x,y\n1,0\n2,1.0\n3,\n4,1\n5,NaN\n"))
    assert json.loads(model.read_text())["classes"] == ["0", "1"]
    assert "using 3 of 5 rows" in said


def test_a_label_column_is_found_when_a_number_comes_last(tmp_path):
    model, said = train(tmp_path, "--table", write(tmp_path, "Label,x,y\na,1,2\nb,3,4\n"))
    assert json.loads(model.read_text())["classes"] == ["a", "b"]
    assert "column 'Label'" in said


def test_an_ambiguous_number_is_refused_until_its_mark_is_given(tmp_path):
    table = write(tmp_path, "x;class\n" + "7;low\n1.234;high\n" * 5)
    probe = write(tmp_path, "x,y\n2000,0\n", "probe.csv")
    _, said = train(tmp_path, "--table", table, status=1)
    assert "line 3: '1.234'" in said and "--decimal" in said
    for mark, expected in ("comma", "high"), ("point", "low"):
        assert classes(probe, train(tmp_path, "--table", table, "--decimal", mark)[0]) == [expected]


def test_the_first_of_many_faults_is_reported_at_any_thread_count(tmp_path):
    rows = ["1234567,7654321,a"] * 90000
    rows[50001::7001] = ["1,oops,a"] * len(rows[50001::7001])
    table = write(tmp_path, "x,y,class\n" + "\n".join(rows))
    _, said = train(tmp_path, "--table", table, "--threads", 4, status=1)
    assert "line 50003: 'oops' in column 'y'" in said


@pytest.mark.parametrize("content, words", [
    (b"x,class\n", "no labelled rows"),
    (b"x,fbytes\n1,2\n", "--label-column"),
    (b"x,class\n" + b"".join(b"1,c%d\n" % i for i in range(1001)), "limit of 1000"),
    (gzip.compress(b"x,class\n" + b"1,a\n" * 99)[:-9], "cut-off gzip"),
    ((FIXTURES / "lab.pcap").read_bytes()[:999], "--pcap"),
], ids=["no rows", "no label", "too many classes", "cut off", "a capture"])
def test_an_unusable_table_gets_its_cause(tmp_path, content, words):
    (tmp_path / "t").write_bytes(content)
    assert words in train(tmp_path, "--table", tmp_path / "t", status=1)[1]


def test_a_category_may_be_all_punctuation(tmp_path):
    table, model = tmp_path / "signs.csv", tmp_path / "m.json"
    table.write_text("size,sign,class\n" + "1,+,up\n1,*,any\n1,x,other\n" * 5)
    flowbpf("train", "--table", table, "-o", model)
    answers = flowbpf("classify", "--table", table, "--model", model, "--format", "csv").stdout
    assert [row["class"] for row in csv_rows(answers)] == ["up", "any", "other"] * 5


def test_a_row_of_empty_cells_is_not_passed_over_in_silence(tmp_path):
    model, _ = train(tmp_path, "--table", write(tmp_path, "a,b,class\n" + "1,1,x\n9,9,y\n" * 5))
    for text, warned in ("a,b\n1,1\n,\n9,9\n", True), ("a,b\n1,1\n\n9,9\n,\n", False):
        done = flowbpf("classify", "--table", write(tmp_path, text), "--model", model)
        assert ("only empty cells" in done.stderr) == warned


def test_a_packet_filter_and_an_absurd_weight_are_refused(tmp_path):
    table = write(tmp_path, "@relation r\n@attribute a numeric\n@attribute class {x,y}\n@data\n"
                  "1,x,{1e19}\n9,y\n", "t.arff")
    assert "is not a weight" in train(tmp_path, "--table", table, status=1)[1]
    assert "needs captures" in train(tmp_path, "--table", table, "--filter", "udp", status=2)[1]
