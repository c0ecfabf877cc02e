papers: []
datasets:
  counts:
    matrix: counts.csv
    preset: bulk
    first_restarts: 2
    first_resamples: 6
    min_gain: 0.1
    survey_tol: 0.0001
