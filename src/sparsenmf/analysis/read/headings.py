"""What well-known headings say about their columns."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


IDS = _any_of(
    r"|#.*|unnamed: 0|(.*[ _.])?(ids?|names?)|index|row(\.?names)?|type|id_ref",
    r"(gene|probe|feature|entrez|term|word|sample|cell|patient|document|otu|symbol|barcode)"
    r"s?([ _.]?(set|gene|id|name|symbol))*",
)
SAMPLE_IDS = _any_of(r"#?(sample|cell|barcode|patient|document|doc)s?([ _.-]?(id|name|barcode))?")
ROW_NUMBERS = _any_of(r"|#|n[or]?\.?|num(ber)?|row([ _.]?(no|number))?|index|unnamed: 0|x|\.\.\.1")
# Ids that are measurements.
AXES = _any_of(
    r"(m/?z|mass|ppm|nm|cm\^?-1|wave[ _.]?(length|number)s?|(raman|chemical)?[ _.]?shift|"
    r"frequency|energy|2[ _-]?theta|channel|bin|pixel)([ _.]*[(\[].*|[ _.](nm|cm-?1|hz|ev))?"
)
# Numbers that describe a feature, under a name that no sample has.
OF_FEATURES = _any_of(
    r"(gene|transcript|effective|eff|exon)[ _.]?(length|start|end|stop|width|position)",
    r"length|description|gweight|gc[ _.]?content|(entrez|gene|ncbi|tax)([ _.]?(gene|id))+|entrez",
)
# The same, under a name that a sample could have.
OF_FEATURES_OR_SAMPLES = _any_of(r"start|end|stop|width|position|chr(om(osome)?)?|strand|gc")
# The headings of a place in the genome, a line each, as featureCounts, BED and GRanges have them.
LOCUS = re.compile(r"(?im)^#?(chr(om(osome)?)?|seqnames)\nstart\n(end|stop)(\nwidth)?(\nstrand)?$")
# Numbers that describe a sample.
OF_SAMPLES = _any_of(r"labels?|class|target|group|cluster|batch|condition|(sub)?type|age|sex|year")
TOTALS = _any_of(r"(grand |row[ _.]?|col(umn)?[ _.]?)?(totals?|sums?)([ _.](counts?|reads))?:?")
MEANS = _any_of(r"(row[ _.]?|base)?(means?|average|avg):?")
