"""Lists and catalogues of mutations, as their tools write them."""

from itertools import product

import pandas as pd
import pytest

from sparsenmf import InputError, analyze, read_matrix
from sparsenmf.analysis.read import channels, inputs
from sparsenmf.analysis.settings.stages import Reading

CHANNELS = channels.ALL_SUBSTITUTIONS


def maf(tumour, context="CONTEXT"):
    """One mutation in each channel."""
    return pd.DataFrame(
        {
            "Tumor_Sample_Barcode": tumour,
            "Reference_Allele": [name[2] for name in CHANNELS],
            "Tumor_Seq_Allele1": [name[2] for name in CHANNELS],
            "Tumor_Seq_Allele2": [name[4] for name in CHANNELS],
            context: [name[0] + name[2] + name[6] for name in CHANNELS],
        }
    )


def saved(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.maf", sep="\t", index=False)
    return folder


@pytest.mark.parametrize("second", ["-", "", None])
def test_the_new_base_may_be_the_first_allele(second):
    table = maf("a", "flanking_bps")
    table["Tumor_Seq_Allele1"] = table.Tumor_Seq_Allele2
    table["Tumor_Seq_Allele2"] = table.Reference_Allele if second is None else second
    deletion = table[:1].assign(Tumor_Seq_Allele1="C", Tumor_Seq_Allele2="-")
    counts = inputs.read(pd.concat([table, deletion]), Reading()).values
    assert (counts == 1).all()


@pytest.mark.parametrize("name", ["__UNKNOWN__", "TUMOR"])
def test_a_placeholder_is_refused_unless_the_files_name_the_tumours(tmp_path, name):
    saved(tmp_path, a=maf(name), b=maf(name))
    assert read_matrix(tmp_path).samples == ["a", "b"]
    for read in (read_matrix, analyze):
        with pytest.raises(InputError, match=f'"{name}" is a placeholder'):
            read(tmp_path / "a.maf")
    saved(tmp_path, b=pd.concat([maf(name), maf("x")]))
    with pytest.raises(InputError, match=r"b\.maf.*is a placeholder"):
        read_matrix(tmp_path)


def test_one_empty_file_or_odd_context_does_not_cost_a_download(tmp_path):
    odd = maf("y")[:3].assign(CONTEXT=["ACA", "ACC", "ACCG"])
    matrix = read_matrix(saved(tmp_path, a=maf("x"), b=odd, c=maf("z")[:0]))
    assert dict(zip(matrix.samples, matrix.values.sum(axis=0), strict=True)) == {"x": 96, "y": 2}
    assert '"c.maf"' in str(matrix.notes) and "1 without a context" in str(matrix.notes)


def test_a_doublet_is_one_channel_on_either_strand():
    def turned(pair):
        return pair.translate(str.maketrans("ACGT", "TGCA"))[::-1]

    pairs = list(map("".join, product("ACGT", repeat=2)))
    changes = [(a, b) for a, b in product(pairs, pairs) if a[0] != b[0] and a[1] != b[1]]
    spelt = [channels.standard([f"{a}>{b}"])[0] for a, b in changes]
    assert spelt == [channels.standard([f"{turned(a)}_{turned(b)}"])[0] for a, b in changes]
    assert len(set(spelt)) == 78 and {"CC>TT", "CG>TT", "TA>GT", "AT>CA", "GC>AA"} < set(spelt)


def test_four_letters_are_read_in_the_one_order_that_fits_them_all():
    assert channels.standard([n[2] + n[4] + n[0] + n[6] for n in CHANNELS]) == CHANNELS
    assert channels.standard([n[0] + n[2] + n[6] + n[4] for n in CHANNELS]) == CHANNELS


@pytest.mark.parametrize("form", ["{s},{c},{t}", "{c},{t},{s}", "{s},{n}", "{n}-{word}"])
def test_stranded_types_are_one_catalogue_in_any_layout(tmp_path, form):
    words = {"T": "transcribed", "U": "untranscribed"}
    lines = [
        form.format(s=s, c=n[2:5], t=n[0] + n[2] + n[6], n=n, word=words[s]) + ",3,4"
        for s, n in product("TU", CHANNELS)
    ]
    header = ["Strand", "Type", "Subtype"][: form.count(",") + 1]
    (tmp_path / "m.csv").write_text("\n".join([",".join([*header, "a", "b"]), *lines]))
    found = channels.standard(read_matrix(tmp_path / "m.csv").features)
    assert found == [f"{strand}:{name}" for strand, name in product("TU", CHANNELS)]


def test_another_list_of_mutations_is_no_matrix_but_a_table_of_variants_is(tmp_path):
    header = "icgc_mutation_id,icgc_donor_id,chromosome_start,mutated_from_allele,mutated_to_allele"
    (tmp_path / "icgc.csv").write_text(f"{header}\nMU1,DO1,5,C,T\nMU2,DO1,9,A,T\n")
    with pytest.raises(InputError, match="it is a list of mutations"):
        read_matrix(tmp_path / "icgc.csv")
    (tmp_path / "vaf.csv").write_text("id,ref,alt,s1,s2\nv1,C,T,0.1,0.4\nv2,A,T,0.3,0.2\n")
    assert read_matrix(tmp_path / "vaf.csv").samples == ["s1", "s2"]
