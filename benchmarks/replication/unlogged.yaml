# The question of logged.yaml, on intensities without logarithms, as Kim and Park had them.
# The preset's clipping and filter remain, since their data had those too.
version: 2
papers: []
datasets:
  alon-unlogged:
    matrix: ../shared/real/alon/matrix.tsv.gz
    labels: ../shared/real/alon/samples.tsv
    <<: &unlogged {preset: microarray, log: false, baseline: null, top_features: null}
    compare: &protocol
      methods: {dur: {}, snmf_r: {beta: [0.001, 0.01, 0.1, 1]}, hals: {}}
      runs: 10
      consensus: null
  golub-unlogged:
    matrix: ../shared/real/golub/matrix.tsv.gz
    labels: ../shared/real/golub/samples.tsv
    <<: *unlogged
    study: golub
    compare: *protocol
  gordon-unlogged:
    matrix: ../shared/real/gordon/matrix.tsv.gz
    labels: ../shared/real/gordon/samples.tsv
    <<: *unlogged
    compare: *protocol
  nakayama-unlogged:
    matrix: ../shared/real/nakayama/matrix.tsv.gz
    labels: ../shared/real/nakayama/samples.tsv
    <<: *unlogged
    compare: *protocol
  desouto-bhattacharjee-2001-unlogged:
    matrix: ../shared/real/desouto-bhattacharjee-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-bhattacharjee-2001/samples.tsv
    <<: *unlogged
    compare: *protocol
  desouto-dyrskjot-2003-unlogged:
    matrix: ../shared/real/desouto-dyrskjot-2003/matrix.tsv.gz
    labels: ../shared/real/desouto-dyrskjot-2003/samples.tsv
    <<: *unlogged
    compare: *protocol
  desouto-golub-1999-v2-unlogged:
    matrix: ../shared/real/desouto-golub-1999-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-golub-1999-v2/samples.tsv
    <<: *unlogged
    study: golub
    compare: *protocol
  desouto-pomeroy-2002-v1-unlogged:
    matrix: ../shared/real/desouto-pomeroy-2002-v1/matrix.tsv.gz
    labels: ../shared/real/desouto-pomeroy-2002-v1/samples.tsv
    <<: *unlogged
    study: pomeroy
    compare: *protocol
  desouto-pomeroy-2002-v2-unlogged:
    matrix: ../shared/real/desouto-pomeroy-2002-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-pomeroy-2002-v2/samples.tsv
    <<: *unlogged
    study: pomeroy
    compare: *protocol
  desouto-ramaswamy-2001-unlogged:
    matrix: ../shared/real/desouto-ramaswamy-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-ramaswamy-2001/samples.tsv
    <<: *unlogged
    compare: *protocol
  desouto-singh-2002-unlogged:
    matrix: ../shared/real/desouto-singh-2002/matrix.tsv.gz
    labels: ../shared/real/desouto-singh-2002/samples.tsv
    <<: *unlogged
    compare: *protocol
  desouto-west-2001-unlogged:
    matrix: ../shared/real/desouto-west-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-west-2001/samples.tsv
    <<: *unlogged
    compare: *protocol
