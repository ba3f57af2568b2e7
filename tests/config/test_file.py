import pytest

from msclassify.config.file import load_config
from msclassify.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_written_config_reads_back_and_options_override_it(tmp_path, encoding):
    tables = {"preprocessing": {"exclude_mz": [[10, 20]]}, "methods": {"svm": {"C": 10}}}
    config = load_config(tables, classes="ΔF508, Krebs ü", folds=4, specificity=0.9)
    (tmp_path / "c.toml").write_text(config.as_toml(), encoding=encoding)
    assert config.discover.classes == ("ΔF508", "Krebs ü")
    assert load_config(tmp_path / "c.toml") == config
    assert load_config(tmp_path / "c.toml", folds=3, seed=None).discover.folds == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[discover]\nmax_pannel = 3", "did you mean 'max_panel'"),
        ("[discover]\nfolds = 'five'", "valid integer"),
        ("[discover]\nspecificity = 95", "between 0 and 1"),
        ("folds = 5", r"\[discover\]"),
        ("[methods]\nC = 1", "methods.svm"),
        ("[discover\n", "line 1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=f"c.toml: .*{message}"):
        load_config(tmp_path / "c.toml")


def test_a_file_that_is_not_utf8_is_refused(tmp_path):
    (tmp_path / "c.toml").write_text("[discover]\npositive = 'ü'", encoding="cp1252")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_config(tmp_path / "c.toml")


@pytest.mark.parametrize("options", [{"folds": True}, {"folds": "5"}, {"label": 3}, {"seed": 0.5}])
def test_no_value_is_read_as_another_type(options):
    with pytest.raises(InputError, match=f"the setting {next(iter(options))} should be"):
        load_config(None, **options)


def test_a_class_with_a_comma_stands_in_quotes():
    assert load_config(None, classes='I, "II, early",5" disc').discover.classes == (
        "I",
        "II, early",
        '5" disc',
    )
