import pandas as pd

from msclassify.io.study.duplicates import mark_duplicates


def test_a_study_copied_whole_does_not_flood_the_report():
    names = [f"s{i}" for i in range(100)]
    sheet = pd.DataFrame({"spectrum": names, "sample": names})
    problems, findings = mark_duplicates(sheet, [str(i % 50) for i in range(100)], [""] * 100)
    assert problems == [""] * 100
    assert len(findings) == 21
    assert findings[-1]["message"].startswith("30 more")
