"""The works that a methods text may cite."""

_WORKS = {
    "Lee and Seung 1999": (
        "Learning the parts of objects by non-negative matrix factorization. Nature 401:788."
    ),
    "Lee and Seung 2001": "Algorithms for non-negative matrix factorization. NIPS 13:556.",
    "Kim and Park 2007": (
        "Sparse non-negative matrix factorizations via alternating non-negativity-constrained "
        "least squares for microarray data analysis. Bioinformatics 23:1495."
    ),
    "Cichocki and Phan 2009": (
        "Fast local algorithms for large scale nonnegative matrix and tensor factorizations. "
        "IEICE Trans. Fundamentals E92-A:708."
    ),
    "Hoyer 2004": "Non-negative matrix factorization with sparseness constraints. JMLR 5:1457.",
    "Owen and Perry 2009": (
        "Bi-cross-validation of the SVD and the nonnegative matrix factorization. Ann. Appl. "
        "Stat. 3:564."
    ),
    "Guo and Holy 2025": (
        "An optimal pairwise merge algorithm improves the quality and consistency of nonnegative "
        "matrix factorization. IEEE Trans. Signal Process., doi:10.1109/TSP.2025.3585893."
    ),
    "Kotliar et al. 2019": (
        "Identifying gene expression programs of cell-type identity and cellular activity with "
        "single-cell RNA-Seq. eLife 8:e43803."
    ),
    "Blondel et al. 2008": (
        "Fast unfolding of communities in large networks. J. Stat. Mech. P10008."
    ),
    "Bouma 2009": (
        "Normalized (pointwise) mutual information in collocation extraction. Proc. GSCL, 31."
    ),
    "van der Maaten and Hinton 2008": "Visualizing data using t-SNE. JMLR 9:2579.",
    "Brunet et al. 2004": (
        "Metagenes and molecular pattern discovery using matrix factorization. PNAS 101:4164."
    ),
    "Foley et al. 2010": (
        "Optimizing conflicting objectives in NMF using Pareto simulated annealing. Proc. 21st "
        "Irish Conference on Artificial Intelligence and Cognitive Science."
    ),
    "Cox 1972": "Regression models and life-tables. J. R. Stat. Soc. B 34:187.",
    "Kaplan and Meier 1958": "Nonparametric estimation from incomplete observations. JASA 53:457.",
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate. J. R. Stat. Soc. B 57:289."
    ),
}
OF_METHODS = {
    **dict.fromkeys(("snmf_r", "snmf_l", "anls"), "Kim and Park 2007"),
    **dict.fromkeys(("mu", "dur", "kl"), "Lee and Seung 2001"),
    "hals": "Cichocki and Phan 2009",
    "pgd": "Hoyer 2004",
}


def cited_in(text: str) -> list[str]:
    """Return the full reference of each work that the text names."""
    names = sorted((name for name in _WORKS if name in text), key=str.lower)
    return [f"{name}. {_WORKS[name]}" for name in names]
