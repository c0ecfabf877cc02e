"""Many files as one matrix, and large files in chunks."""

import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from benchmarks.study import write_h5ad, write_mtx, write_tenx
from sparsenmf import InputError, read_matrix
from sparsenmf.analysis.prepare.stage import Preparing
from sparsenmf.analysis.read import matrix_market
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.study import Study
from sparsenmf.data.matrices import dense

GENES = [f"g{number}" for number in range(30)]


@pytest.fixture
def opened(tmp_path):
    def open_study(data, **keys):
        found, _ = Preparing.from_plain(checked_settings(keys).preparing).open(
            data, StudyFolders(tmp_path / "w")
        )
        return (
            found.matrix(np.arange(len(found.names.samples))) if isinstance(found, Study) else found
        )

    return open_study


def counts(rng, cells):
    names = [f"c{number}" for number in range(cells)]
    return pd.DataFrame(rng.poisson(1, (len(GENES), cells)), GENES, names)


def write(writer, path, frame):
    writer(path, sparse.csc_array(frame.to_numpy()), list(frame.index), list(frame))


def frame_of(matrix):
    return pd.DataFrame(dense(matrix.values), matrix.features, matrix.samples)


@pytest.mark.parametrize("keys", [{}, {"shards_from": 10, "survey_samples": 10}])
@pytest.mark.parametrize("absent", [None, "zero"])
def test_mixed_formats_are_joined_by_name(tmp_path, rng, opened, keys, absent):
    frames = {name: counts(rng, 12).sample(frac=1, random_state=rng) for name in "abcd"}
    frames["c"] = frames["c"].drop("g7")
    for name, writer in zip("abc", (write_h5ad, write_tenx, write_mtx), strict=True):
        write(writer, tmp_path / f"s_{name}", frames[name])
    frames["d"].to_csv(tmp_path / "s_d.csv")
    matrix = opened(str(tmp_path / "s_*"), absent=absent, **keys)
    prefixed = [frame.add_prefix(f"s_{name}_") for name, frame in frames.items()]
    expected = pd.concat(prefixed, axis=1, join="outer" if absent else "inner").fillna(0)
    pd.testing.assert_frame_equal(frame_of(matrix), expected, check_like=True, check_dtype=False)
    assert matrix.sample_columns["file"] == [name[:3] for name in expected]
    assert any('"g7"' in note and '"s_c" shares the fewest' in note for note in matrix.notes)


@pytest.mark.parametrize("form", ["csr", "csc", "dense", "tenx", "mtx", "mtx by rows"])
def test_chunks_give_what_the_whole_file_does(tmp_path, rng, opened, monkeypatch, form):
    monkeypatch.setattr(matrix_market, "_BLOCK_CHARACTERS", 500)
    frame = counts(rng, 47)
    path = tmp_path / "cells"
    if form == "tenx":
        write(write_tenx, path := path.with_suffix(".h5"), frame)
    elif form.startswith("mtx"):
        write(write_mtx, path, frame)
        if form != "mtx":
            io.mmwrite(path / "matrix.mtx", sparse.csr_array(frame.to_numpy()))
    else:
        adata = anndata.AnnData(frame.T.astype(float))
        adata.X = adata.X if form == "dense" else sparse.csr_matrix(adata.X).asformat(form)
        adata.obs["kind"] = list("abc" * 16)[:47]
        adata.write_h5ad(path := path.with_suffix(".h5ad"))
    whole = read_matrix(path)
    monkeypatch.setattr("sparsenmf.analysis.read.chunks.read_file", None)
    matrix = opened(path, shards_from=10, survey_samples=10)
    pd.testing.assert_frame_equal(frame_of(matrix), frame, check_dtype=False)
    assert matrix.sample_columns == whole.sample_columns
    assert len(list(tmp_path.glob("w/files/*/*.h5"))) == 10


def test_ids_and_symbols_are_matched(tmp_path, rng, opened):
    frame = counts(rng, 5)
    write(write_mtx, tmp_path / "a", frame)
    (tmp_path / "a/features.tsv").write_text("".join(f"id_{g}\t{g}\n" for g in GENES))
    frame[::-1].to_csv(tmp_path / "b.csv")
    joined = frame_of(opened([tmp_path / "a", tmp_path / "b.csv"]))
    assert (joined.a_c3 == frame.c3).all() and (joined.b_c3 == frame.c3).all()


@pytest.mark.parametrize("preset", [None, "bulk"])
@pytest.mark.parametrize("tool", ["htseq", "star", "featureCounts", "gdc"])
def test_a_folder_of_counts_for_each_sample(tmp_path, rng, opened, tool, preset):
    frame = counts(rng, 4)
    (folder := tmp_path / "counts").mkdir()
    (folder / "README.txt").write_text("Aligned last week.\n")
    for name, column in frame.items():
        if tool == "htseq":
            rows = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned"]
            text = column.to_csv(sep="\t", header=False)
            text += "".join(f"__{row}\t9\n" for row in [*rows, "alignment_not_unique"])
            (folder / f"{name}.txt.gz").write_bytes(gzip.compress(text.encode()))
        elif tool == "featureCounts":
            text = "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tin/x.bam\n"
            text += "".join(f"{gene}\t1\t5\t9\t+\t5\t{count}\n" for gene, count in column.items())
            (folder / f"{name}.featureCounts.txt").write_text(text)
            summary = "Status\tin/x.bam\n" + "Unassigned\t7\n" * 9
            (folder / f"{name}.featureCounts.txt.summary").write_text(summary)
        elif tool == "gdc":
            (logs := folder / f"uuid-{name}" / "logs").mkdir(parents=True)
            text = "# gene-model: GENCODE v36\ngene_id\tgene_name\tunstranded\tstranded_first\t"
            text += "stranded_second\ttpm_unstranded\nN_unmapped\t\t9\t9\t9\t\n"
            text += "".join(f"{gene}\tS{gene}\t{n}\t0\t1\t2.5\n" for gene, n in column.items())
            (logs.parent / f"{name}.rna_seq.augmented_star_gene_counts.tsv").write_text(text)
            (logs / f"{name}.parcel").write_bytes(b"\x80\0")
        else:
            rows = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
            text = "".join(f"{row}\t9\t9\t9\n" for row in rows)
            text += "".join(f"{gene}\t{count}\t0\t{count}\n" for gene, count in column.items())
            (folder / f"{name}_ReadsPerGene.out.tab").write_text(text)
    for matrix in (opened(folder, preset=preset), read_matrix(folder)):
        found = frame_of(matrix).rename(columns=lambda name: name.partition(".rna_seq")[0])
        pd.testing.assert_frame_equal(found, frame, check_dtype=False)


def test_texts_are_not_read_under_a_preset_for_genes(tmp_path, opened):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("red fox")
    with pytest.raises(InputError, match="it holds texts, but the preset"):
        opened(tmp_path / "texts", preset="bulk")


def test_a_size_past_the_limit_is_refused_before_any_shard(tmp_path, opened):
    (tmp_path / "m.mtx").write_text("5 20000001 1\n1 1 1\n")
    with pytest.raises(InputError, match="The limits are"):
        opened(tmp_path / "m.mtx")
    assert not list(tmp_path.glob("w/**/*.h5"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sheet_of_paths_gives_names_and_columns(tmp_path, rng, opened, encoding):
    for name in ("x, 1", "y"):
        counts(rng, 3).to_csv(tmp_path / f"{name}.csv")
    sheet = tmp_path / "samples.csv"
    sheet.write_text('sample,path,arm\r\nP1,"x, 1.csv",drug\r\nP2,y.csv,none\r\n', encoding)
    matrix = opened(sheet)
    assert matrix.samples[2:4] == ["P1_c2", "P2_c0"]
    assert matrix.sample_columns == {
        "file": ["P1"] * 3 + ["P2"] * 3,
        "arm": ["drug"] * 3 + ["none"] * 3,
    }
    (tmp_path / "y.csv").unlink()
    with pytest.raises(InputError, match=r'line 3: there is no file "y\.csv"'):
        opened(sheet)


def test_a_bad_file_is_named(tmp_path, rng, opened):
    for name in "abc":
        counts(rng, 3).to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "c.csv").write_bytes(b"\0\1\2x")
    with pytest.raises(InputError, match=r"c\.csv"):
        opened(str(tmp_path / "*.csv"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.rename(index="x{}".format), "no feature is in every"),
        (np.log1p, "logarithms"),
        (lambda frame: frame * 1e6 / (0.3 + frame.sum()), "normalised values"),
        (lambda frame: frame[4:], "4 of 30 features are not in every file"),
    ],
)
@pytest.mark.parametrize("preset", [None, "bulk"])
def test_a_file_unlike_the_others_is_refused(tmp_path, rng, opened, change, message, preset):
    for name in "ab":
        counts(rng, 5).to_csv(tmp_path / f"{name}.csv")
    change(counts(rng, 5)).to_csv(tmp_path / "odd.csv")
    with pytest.raises(InputError, match=rf"odd\.csv: .*{message}"):
        opened(str(tmp_path / "*.csv"), preset=preset)


def test_the_keys_that_let_unlike_files_be_joined(tmp_path, rng, opened):
    counts(rng, 5).to_csv(tmp_path / "a.csv")
    (counts(rng, 5)[10:] / 7).to_csv(tmp_path / "b.csv")
    assert opened(str(tmp_path / "*.csv"), absent="unmeasured", expect=None).features == GENES[10:]
