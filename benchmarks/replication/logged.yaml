# Does SNMF/R cluster better than NMF/DUR on other data, as our presets prepare it?
# `make bench-replication` runs this, and docs/reproduction.md sums it up.
version: 2
papers: []
datasets:
  alon:
    matrix: ../shared/real/alon/matrix.tsv.gz
    labels: ../shared/real/alon/samples.tsv
    preset: microarray
    compare: &protocol
      methods: {dur: {}, snmf_r: {beta: [0.001, 0.01, 0.1, 1]}, hals: {}}
      runs: 10
      consensus: null
  golub:
    matrix: ../shared/real/golub/matrix.tsv.gz
    labels: ../shared/real/golub/samples.tsv
    preset: microarray
    study: golub
    compare: *protocol
  gordon:
    matrix: ../shared/real/gordon/matrix.tsv.gz
    labels: ../shared/real/gordon/samples.tsv
    preset: microarray
    compare: *protocol
  nakayama:
    matrix: ../shared/real/nakayama/matrix.tsv.gz
    labels: ../shared/real/nakayama/samples.tsv
    preset: microarray
    compare: *protocol
  khan:
    matrix: ../shared/real/khan/matrix.tsv.gz
    labels: ../shared/real/khan/samples.tsv
    preset: logged
    study: khan
    compare: *protocol
  christensen:
    matrix: ../shared/real/christensen/matrix.tsv.gz
    labels: ../shared/real/christensen/samples.tsv
    preset: logged
    compare: *protocol
  mammary_gse60450:
    matrix: ../shared/real/mammary_gse60450/matrix.tsv.gz
    labels: ../shared/real/mammary_gse60450/samples.tsv
    preset: bulk
    compare: *protocol
  bottomly:
    matrix: ../shared/real/bottomly/matrix.tsv.gz
    labels: ../shared/real/bottomly/samples.tsv
    preset: bulk
    compare: *protocol
  gtex_cortex:
    matrix: ../shared/real/gtex_cortex/matrix.tsv.gz
    labels: ../shared/real/gtex_cortex/samples.tsv
    preset: bulk
    compare: *protocol
  cervical-mirna:
    matrix: ../shared/real/cervical-mirna/matrix.tsv.gz
    labels: ../shared/real/cervical-mirna/samples.tsv
    preset: bulk
    compare: *protocol
  desouto-alizadeh-2000-v1:
    matrix: ../shared/real/desouto-alizadeh-2000-v1/matrix.tsv.gz
    labels: ../shared/real/desouto-alizadeh-2000-v1/samples.tsv
    preset: logged
    study: alizadeh
    compare: *protocol
  desouto-alizadeh-2000-v2:
    matrix: ../shared/real/desouto-alizadeh-2000-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-alizadeh-2000-v2/samples.tsv
    preset: logged
    study: alizadeh
    compare: *protocol
  desouto-alizadeh-2000-v3:
    matrix: ../shared/real/desouto-alizadeh-2000-v3/matrix.tsv.gz
    labels: ../shared/real/desouto-alizadeh-2000-v3/samples.tsv
    preset: logged
    study: alizadeh
    compare: *protocol
  desouto-bhattacharjee-2001:
    matrix: ../shared/real/desouto-bhattacharjee-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-bhattacharjee-2001/samples.tsv
    preset: microarray
    compare: *protocol
  desouto-bredel-2005:
    matrix: ../shared/real/desouto-bredel-2005/matrix.tsv.gz
    labels: ../shared/real/desouto-bredel-2005/samples.tsv
    preset: logged
    compare: *protocol
  desouto-dyrskjot-2003:
    matrix: ../shared/real/desouto-dyrskjot-2003/matrix.tsv.gz
    labels: ../shared/real/desouto-dyrskjot-2003/samples.tsv
    preset: microarray
    compare: *protocol
  desouto-golub-1999-v2:
    matrix: ../shared/real/desouto-golub-1999-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-golub-1999-v2/samples.tsv
    preset: microarray
    study: golub
    compare: *protocol
  desouto-khan-2001:
    matrix: ../shared/real/desouto-khan-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-khan-2001/samples.tsv
    preset: logged
    log: relative  # these are plain ratios
    expect: null
    study: khan
    compare: *protocol
  desouto-lapointe-2004-v1:
    matrix: ../shared/real/desouto-lapointe-2004-v1/matrix.tsv.gz
    labels: ../shared/real/desouto-lapointe-2004-v1/samples.tsv
    preset: logged
    study: lapointe
    compare: *protocol
  desouto-lapointe-2004-v2:
    matrix: ../shared/real/desouto-lapointe-2004-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-lapointe-2004-v2/samples.tsv
    preset: logged
    study: lapointe
    compare: *protocol
  desouto-pomeroy-2002-v1:
    matrix: ../shared/real/desouto-pomeroy-2002-v1/matrix.tsv.gz
    labels: ../shared/real/desouto-pomeroy-2002-v1/samples.tsv
    preset: microarray
    study: pomeroy
    compare: *protocol
  desouto-pomeroy-2002-v2:
    matrix: ../shared/real/desouto-pomeroy-2002-v2/matrix.tsv.gz
    labels: ../shared/real/desouto-pomeroy-2002-v2/samples.tsv
    preset: microarray
    study: pomeroy
    compare: *protocol
  desouto-ramaswamy-2001:
    matrix: ../shared/real/desouto-ramaswamy-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-ramaswamy-2001/samples.tsv
    preset: microarray
    compare: *protocol
  desouto-singh-2002:
    matrix: ../shared/real/desouto-singh-2002/matrix.tsv.gz
    labels: ../shared/real/desouto-singh-2002/samples.tsv
    preset: microarray
    compare: *protocol
  desouto-west-2001:
    matrix: ../shared/real/desouto-west-2001/matrix.tsv.gz
    labels: ../shared/real/desouto-west-2001/samples.tsv
    preset: microarray
    compare: *protocol
  gtex-tissues:
    matrix: ../shared/real/gtex-tissues/matrix.tsv.gz
    labels: ../shared/real/gtex-tissues/samples.tsv
    preset: logged
    compare: *protocol
  sorted-immune:
    matrix: ../shared/real/sorted-immune/matrix.tsv.gz
    labels: ../shared/real/sorted-immune/samples.tsv
    preset: bulk
    compare: *protocol
  tcga-brca-pam50:
    matrix: ../shared/real/tcga-brca-pam50/matrix.tsv.gz
    labels: ../shared/real/tcga-brca-pam50/samples.tsv
    preset: bulk
    compare: *protocol
  tcga-crc-cms:
    matrix: ../shared/real/tcga-crc-cms/matrix.tsv.gz
    labels: ../shared/real/tcga-crc-cms/samples.tsv
    preset: bulk
    compare: *protocol
