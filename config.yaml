# Every key is described in docs/config.md. A file given with --configfile is merged into this one.
version: 2

# Your own matrices. Each gets results/datasets/NAME/report.html.
datasets:
  # leukaemia:
  #   matrix: data/all_aml_train.gct
  #   labels: data/all_aml_train.cls  # optional
  #   preset: microarray              # or bulk, logged, single-cell, mixtures, signatures, text
  #   ranks: "2:6"
  #   compare: true                   # the papers' table and consensus figures, for this matrix
  # atlas:
  #   matrix: data/cells/*.h5         # or a list, or a sample sheet with a column of paths
  #   preset: single-cell
  #   adjust: [file]
  # articles:
  #   matrix: data/articles
  #   preset: text
  #   compare:
  #     methods: {dur: {}, snmf_r: {beta: [0.01, 0.1]}, mine: {function: examples/my_nmf.py:fit}}
  #     fronts: {psa: {}, budget: {}, snmf_r: {beta: [0, 0.1, 1]}}

# The papers to reproduce. [] switches them off.
papers: [kim_park, foley]

seed: 0

# Where the papers' data is looked for, in this order.
sources:
  folders: [resources, ../shared/data]  # each with subfolders allaml/, cns/, bbcsport/
  mirrors: []  # addresses with the same subfolders
  online: true  # then the pinned addresses, and the packages that hold the same data
  timeout: 20  # seconds
  retries: 2

kim_park:
  ranks: {allaml: 3, cns: 4}
  alphas: [0.001, 0.01, 0.1, 1.0]
  betas: [0.001, 0.01, 0.1, 1.0]
  methods: {}  # further rows, such as {mine: {function: examples/my_nmf.py:fit, weight: [0.1, 1]}}
  runs: 5  # a cell is the mean of the first so many restarts, as in the paper
  restarts: 50  # all of them give its spread
  stopping: {stop: bicluster, max_iter: 20000}
  table3: {scale: 0.01, beta: 0.01, s_h: 0.4}
  consensus: {ranks: [2, 3, 4, 5], runs: 50, beta: 0.01}
  sweeps:
    pgd_s_h: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    cnmf_beta: [1, 100, 10000]
  faces:  # the target `faces`
    in_report: false
    k: 25
    alphas: [0.1, 1.0]
    stopping: {stop: tolerance, tol: 1.0e-6, max_iter: 1000}

foley:
  ranks: {bbcsport: 5, bbcsport_subset: 3}
  subset: {classes: [athletics, rugby, tennis], min_df: 3}
  tfidf: log
  psa: {iterations: 5000, solutions: 25, mutation_rate: 0.02, move: guided}
  nmf_runs: 25
  stopping: {stop: tolerance, tol: 1.0e-8, max_iter: 10000}
  comparison:
    dataset: bbcsport
    seeds: 3
    stopping: {stop: tolerance, tol: 1.0e-6, max_iter: 300}
    sweeps:  # null leaves a method out
      snmf_r: {beta: [0, 0.03, 0.1, 0.3, 1, 3, 10, 100]}
      pgd: {s_h: [0.4, 0.5, 0.56, 0.62, 0.68, 0.74, 0.8, 0.85, 0.9]}
      gdcls: {beta: [0, 0.01, 0.1, 1]}
      snmf_liu: {beta: [0, 1, 100]}
      lnmf: {beta: [0, 0.01, 0.03, 0.1, 0.3, 0.6]}
