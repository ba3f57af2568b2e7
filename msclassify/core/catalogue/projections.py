"""Projections, and the methods built on them."""

from msclassify.core.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "mica",
        "projection",
        "projection.mica:MICA",
        "Wavelet smoothing along the features, then independent components",
        "after Han and Li 2011",
    ),
    Entry(
        "mica-markers",
        "selector",
        "selection.mica_markers:MICAMarkers",
        "Bayes factor and MICA weight as filters, then greedy choice by an RBF SVM",
        "after Han and Li 2011",
    ),
    Entry("pca", "projection", "projection.pca:PCA", "Principal components"),
    Entry(
        "kernel-pca",
        "projection",
        "projection.kernel_pca:KernelPCA",
        "Principal components in a kernel's feature space",
        "after Schölkopf, Smola and Müller 1998",
    ),
    Entry(
        "ica",
        "projection",
        "projection.ica:ICA",
        "Each sample as a mixture of independent profiles",
        "after Hyvärinen 1999",
    ),
    Entry(
        "kernel-ica",
        "projection",
        "projection.kernel_pca:KernelICA",
        "Kernel PCA followed by ICA",
    ),
    Entry(
        "nmf",
        "projection",
        "projection.nmf:NMF",
        "Each sample as a sum of non-negative parts",
        "after Lee and Seung 1999",
        scaled=False,
    ),
    Entry(
        "pls",
        "projection",
        "projection.pls:PLS",
        "Partial least squares: the directions that covary most with the classes",
    ),
    Entry(
        "pls-da",
        "classifier",
        "classification.pls_da:PLSDA",
        "Partial least squares regression on the classes; the largest fitted value wins",
    ),
    Entry(
        "q5",
        "classifier",
        "classification.q5:Q5",
        "PCA, LDA and closeness to the class centroids; can abstain",
        "after Lilien, Farid and Donald 2003",
    ),
)
