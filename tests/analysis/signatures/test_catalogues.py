"""Catalogues as the field's tools write them, and the lists of mutations that they come from."""

import gzip
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared, table

from sparsenmf import InputError, assign, project, read_matrix
from sparsenmf.analysis.read import channels, inputs
from sparsenmf.analysis.settings.stages import Reading

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def drawn(rng, reference, mutations=300, count=6):
    means = mutations * reference.iloc[:, :2].mean(axis=1).to_numpy()[:, None]
    return pd.DataFrame(rng.poisson(means, (len(means), count)), reference.index).add_prefix("t")


def made_up(rng, names):
    return pd.DataFrame(rng.dirichlet(np.full(len(names), 0.2), 5).T, names, list("abcde"))


def amounts(data, reference, **keys):
    return assign(data, reference, intervals=False, regions="same", **keys).H


def test_the_channels_that_a_file_leaves_out_had_no_mutations():
    reference = shared("faults/reference96.tsv")
    seen, whole = (shared(f"faults/{name}_channels.tsv") for name in ("seen", "all"))
    found = amounts(seen, reference)
    pd.testing.assert_frame_equal(found, amounts(whole, reference), rtol=1e-6)
    assert found.sum(axis=1).item() == pytest.approx(table(whole).t0.sum())
    assert amounts(seen, reference, absent="unmeasured").sum(axis=1).item() > 150


def test_joining_and_projecting_count_such_channels_as_zero(rng, tmp_path):
    counts = drawn(rng, made_up(rng, channels.ALL_SUBSTITUTIONS), count=12)
    for name, own in counts.items():
        own[own > 0].to_csv(tmp_path / f"{name}.csv")
    reference = made_up(rng, channels.ALL_SUBSTITUTIONS)
    joined = amounts([tmp_path / f"{name}.csv" for name in counts], reference)
    np.testing.assert_allclose(joined, amounts(counts, reference), rtol=1e-4)
    answer = analysed(counts, preset="signatures", ranks=[1])
    np.testing.assert_allclose(project(answer, tmp_path / "t0.csv").H, answer.H[:1], rtol=1e-3)


def test_unknown_channels_of_whole_numbers_are_counts(rng):
    reference = made_up(rng, [f"event{n}" for n in range(60)])
    counts = drawn(rng, reference, mutations=40)
    seen = counts[counts.any(axis=1)]
    assert len(seen) < 55 and assign(seen, reference).reference["loss"] == "kl"
    np.testing.assert_allclose(amounts(seen, reference).sum(axis=1), counts.sum())
    assert assign(counts + 0.5, reference, intervals=False).reference["loss"] == "frobenius"
    # Deep counts on a part of the features are a panel, and the rest was not measured.
    flat = pd.DataFrame({"a": np.arange(60.0, 120), "b": np.arange(120.0, 60, -1)}, reference.index)
    panel = drawn(rng, flat / flat.sum(), mutations=60_000)[::2]
    np.testing.assert_allclose(amounts(panel, flat).sum(axis=1), 60_000, rtol=0.03)


def test_copy_numbers_and_structural_variants_are_counts(rng):
    found = assign(shared("faults/copy_numbers.tsv"), shared("faults/reference48.tsv"))
    assert found.reference["loss"] == "kl" and not found.fit.unexplained.any()
    cosmic = read_matrix(shared("real/cosmic_reference/cosmic_v3.4_cn_grch37.tsv"))
    assert channels.mutation_class(cosmic.features) == "copy numbers"
    sizes = ("1-10Kb", "10-100Kb", "100Kb-1Mb", "1Mb-10Mb", ">10Mb")
    changes = ["trans", *(f"{kind}_{size}" for kind in ("del", "tds", "inv") for size in sizes)]
    names = [f"{start}clustered_{change}" for start in ("", "non-") for change in changes]
    assert channels.mutation_class(names) == "structural variants"
    reference = made_up(rng, names)
    with pytest.raises(InputError, match="converts only the 96 channels"):
        assign(drawn(rng, reference), reference, regions="exome")


def pcawg_indels():
    """The 83 channels in COSMIC's order, as PCAWG's four columns."""
    repeats = ["0", "1", "2", "3", "4", "5+"]
    changes = ("DEL", "INS")
    rows = [(change, base, "1", n) for change in changes for base in "CT" for n in repeats]
    rows += [
        (change, "repeats", size, n) for change in changes for size in repeats[2:] for n in repeats
    ]
    for size, most in zip(repeats[2:], (1, 2, 3, 5), strict=True):
        rows += [("DEL", "MH", size, n) for n in repeats[1 : most + 1]]
    return rows


def worded_indels():
    """The same as MutationalPatterns names them."""
    ends = {"deletion": [*"12345", "6+"], "insertion": [*"01234", "5+"]}
    names = [f"{base}_{change}_{n}" for change in ends for base in "CT" for n in ends[change]]
    sizes = [*"234", "5+"]
    names += [f"{size}bp_{change}_{n}" for change in ends for size in sizes for n in ends[change]]
    for size, most in zip(sizes, (1, 2, 3, 5), strict=True):
        lengths = [*"1234", "5+"][:most]
        names += [f"{size}bp_deletion_with_microhomology_{n}" for n in lengths]
    return names


def test_indels_match_cosmics_file_in_every_spelling(rng, tmp_path):
    path = shared("real/cosmic_reference/cosmic_v3.4_id_grch37.tsv")
    counts = drawn(rng, table(path, index_col=0))
    expected = amounts(counts, path)
    assert list(expected.columns[expected.all()]) == ["ID1", "ID2"]
    for names in (worded_indels(), *(list(map(mark.join, pcawg_indels())) for mark in "_:")):
        assert channels.standard(names) == list(counts.index)
        pd.testing.assert_frame_equal(amounts(counts.set_axis(names), path), expected)
    headings = ["Type", "Subtype", "Indel_size", "Repeat_MH_size"]
    index = pd.MultiIndex.from_tuples(pcawg_indels(), names=headings)
    counts.set_axis(index).to_csv(tmp_path / "pcawg.csv")
    pd.testing.assert_frame_equal(amounts(tmp_path / "pcawg.csv", path), expected)


@pytest.fixture
def maf(rng):
    """A MAF on both strands, and the count of each tumour's channels."""
    rows = []
    expected = Counter()
    for position, channel in enumerate(rng.choice(channels.ALL_SUBSTITUTIONS, 200).tolist()):
        tumour = f"00{position % 3}"
        expected[channel, tumour] += 1
        context, new = f"GG{channel[0]}{channel[2]}{channel[6]}TT", channel[4]
        if position % 2:
            context, new = context.translate(COMPLEMENT)[::-1], new.translate(COMPLEMENT)
        rows.append(("1", position, context[3], context[3], new, tumour, context))
    rows += [
        rows[0],
        ("1", 900, "A", "A", "-", "000", "GGAATTT"),
        ("1", 901, "CC", "CC", "TT", "000", ""),
    ]
    alleles = ["Reference_Allele", "Tumor_Seq_Allele1", "Tumor_Seq_Allele2"]
    headings = ["Chromosome", "Start_Position", *alleles, "Tumor_Sample_Barcode", "CONTEXT"]
    return pd.DataFrame(rows, columns=headings), expected


def test_a_maf_with_contexts_is_counted(maf, tmp_path):
    rows, expected = maf
    text = "#version 2.4\n" + rows.to_csv(sep="\t", index=False)
    (tmp_path / "gdc.maf.gz").write_bytes(gzip.compress(text.encode()))
    other = rows.rename(columns={"CONTEXT": "ref_context"})
    other.assign(ref_context=rows.CONTEXT.str.lower()).to_csv(tmp_path / "other.csv", index=False)
    for given in (tmp_path / "gdc.maf.gz", tmp_path / "other.csv", rows):
        matrix = inputs.read(given, Reading())
        counts = pd.DataFrame(matrix.values, matrix.features, matrix.samples).stack()
        assert len(matrix.features) == 96 and counts[counts > 0].to_dict() == expected
        assert "2 other mutations, 1 repeated" in matrix.notes[1]


def test_a_folder_with_a_maf_for_each_tumour_keeps_their_barcodes(maf, rng, tmp_path):
    for number, (_, own) in enumerate(maf[0].groupby("Tumor_Sample_Barcode")):
        own.to_csv(tmp_path / f"file{number}.maf", sep="\t", index=False)
    found = amounts(tmp_path, made_up(rng, channels.ALL_SUBSTITUTIONS))
    assert found.sum(axis=1).round().to_dict() == {"000": 67, "001": 67, "002": 66}


def test_a_list_that_cannot_be_counted_is_explained(maf, tmp_path):
    with pytest.raises(InputError, match=r"it is a MAF.*CONTEXT.*\nMake a catalogue"):
        read_matrix(shared("faults/mutations.maf"))
    maf[0].assign(CONTEXT="AAAAA").to_csv(tmp_path / "wrong.maf", sep="\t", index=False)
    with pytest.raises(InputError, match=r"Reference_Allele in its middle .not line 2"):
        read_matrix(tmp_path / "wrong.maf")
    (tmp_path / "calls.txt").write_text("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\n1\t5\t.\n")
    with pytest.raises(InputError, match=r"calls.txt: it is a VCF.*\nMake a catalogue"):
        read_matrix(tmp_path / "calls.txt")
