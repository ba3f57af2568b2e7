"""Rules from small-sample theory."""

from msclassify.core.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "perceptron",
        "classifier",
        "classification.perceptron:Perceptron",
        "A hyperplane corrected after each mistake",
        "after Rosenblatt 1958",
    ),
    Entry(
        "histogram",
        "classifier",
        "classification.histogram:Histogram",
        "The majority in each cell of a grid; the plug-in rule on quantized features",
        "after Dougherty 2001",
    ),
    Entry(
        "quantize",
        "projection",
        "projection.quantize:Quantize",
        "Reduces each feature to two or three levels",
        "after Dougherty 2001",
        scaled=False,
    ),
)
