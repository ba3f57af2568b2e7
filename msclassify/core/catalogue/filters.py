"""Filters that score features one at a time."""

from msclassify.core.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "ttest",
        "selector",
        "selection.filters:TTest",
        "Welch's or Student's t-test",
    ),
    Entry(
        "wilcoxon",
        "selector",
        "selection.filters:Wilcoxon",
        "The Wilcoxon rank-sum test",
    ),
    Entry(
        "ks",
        "selector",
        "selection.filters:KolmogorovSmirnov",
        "The Kolmogorov-Smirnov test, which also sees differences in spread",
    ),
    Entry(
        "anova",
        "selector",
        "selection.filters:ANOVA",
        "The one-way F test",
    ),
    Entry(
        "snr",
        "selector",
        "selection.filters:SNR",
        "Signal-to-noise ratio: the difference of means over the sum of SDs",
        "after Golub et al. 1999",
    ),
    Entry(
        "correlation",
        "selector",
        "selection.filters:Correlation",
        "Pearson's correlation with the label",
    ),
    Entry(
        "random-variance-t",
        "selector",
        "selection.random_variance:RandomVarianceT",
        "A t-test that borrows variance from the other features",
        "after Wright and Simon 2003",
        scaled=False,
    ),
    Entry(
        "sam",
        "selector",
        "selection.sam:SAM",
        "Significance analysis of microarrays, with a permutation false discovery rate",
        "after Tusher, Tibshirani and Chu 2001",
        scaled=False,
    ),
    Entry(
        "korn",
        "selector",
        "selection.korn:Korn",
        "Permutation control of the number or share of false discoveries",
        "after Korn et al. 2004",
    ),
    Entry(
        "cfs",
        "selector",
        "selection.cfs:CFS",
        "Features that correlate with the class but not with each other",
        "after Hall 2000",
    ),
    Entry(
        "mutual-information",
        "selector",
        "selection.filters:MutualInformation",
        "Mutual information between the binned feature and the class",
    ),
    Entry(
        "bss-wss",
        "selector",
        "selection.filters:BSSWSS",
        "The sum of squares between classes over that within them",
        "after Dudoit et al. 2002",
    ),
)
