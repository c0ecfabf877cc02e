$schema: https://json-schema.org/draft/2020-12/schema
description: The config of sparsenmf. docs/config.md explains each key.
type: object
additionalProperties: false
required: [version, seed, sources, kim_park, foley]
properties:
  version: {const: 2, description: This sparsenmf reads versions 1 and 2.}
  papers: {type: array, items: {enum: [kim_park, foley]}, description: "Write [] for none."}
  seed: {type: integer, minimum: 0}

  sources:
    type: object
    additionalProperties: false
    minProperties: 5
    properties:
      folders: {type: array, minItems: 1, items: {type: string}}
      mirrors: {type: array, items: {type: string}}
      online: {type: boolean}
      timeout: &positive {type: number, exclusiveMinimum: 0}
      retries: {type: integer, minimum: 0}

  kim_park:
    type: object
    additionalProperties: false
    required: [ranks, alphas, betas, runs, restarts, stopping, table3, consensus, sweeps, faces]
    properties:
      runs: &count {type: integer, minimum: 1}
      restarts: *count
      ranks:
        type: object
        additionalProperties: false
        unknown_key: &own_data "To run these experiments on your own data, give it `compare: true` under `datasets`."
        required: [allaml, cns]
        properties: {allaml: *count, cns: *count}
      alphas: &grid {type: array, minItems: 1, uniqueItems: true, items: &weight {type: number, minimum: 0}}
      betas: *grid
      methods:
        type: object
        description: "Write {NAME: {function: FILE.py:NAME}}, with any options beside `function`."
        additionalProperties:
          type: [object, "null"]
          if: &own {required: [function]}
          else: {additionalProperties: {type: [number, array], minItems: 1, items: *weight}}
      stopping: &stopping
        type: object
        additionalProperties: false
        properties:
          stop: {enum: [tolerance, bicluster, connectivity, null]}
          tol: *weight
          max_iter: *count
      table3:
        type: object
        additionalProperties: false
        required: [scale, beta, s_h]
        properties: {scale: *positive, beta: *weight, s_h: {type: number, minimum: 0, maximum: 1}}
      consensus:
        type: object
        additionalProperties: false
        required: [ranks, runs, beta]
        properties:
          ranks: {type: array, minItems: 1, uniqueItems: true, items: *count}
          runs: *count
          beta: *weight
      sweeps:
        type: object
        additionalProperties: false
        required: [pgd_s_h, cnmf_beta]
        properties: {pgd_s_h: *grid, cnmf_beta: *grid}
      faces:
        type: object
        additionalProperties: false
        required: [in_report, k, alphas, stopping]
        properties: {in_report: {type: boolean}, k: *count, alphas: *grid, stopping: *stopping}

  foley:
    type: object
    additionalProperties: false
    required: [ranks, subset, tfidf, psa, nmf_runs, stopping, comparison]
    properties:
      ranks:
        type: object
        additionalProperties: false
        unknown_key: *own_data
        required: [bbcsport, bbcsport_subset]
        properties: {bbcsport: *count, bbcsport_subset: *count}
      subset:
        type: object
        additionalProperties: false
        properties:
          classes: {type: array, minItems: 1, items: {enum: [athletics, cricket, football, rugby, tennis]}}
          min_df: *count
      tfidf: {enum: [log, plain, null]}
      psa:
        type: object
        additionalProperties: false
        properties:
          iterations: *count
          solutions: *count
          mutation_rate: {type: number, minimum: 0, maximum: 1}
          move: {enum: [guided, blind]}
      nmf_runs: *count
      stopping: *stopping
      comparison:
        type: object
        additionalProperties: false
        required: [dataset, seeds, stopping, sweeps]
        properties:
          dataset: {enum: [bbcsport, bbcsport_subset]}
          seeds: *count
          stopping: *stopping
          sweeps:
            type: object
            additionalProperties: {type: [object, "null"], if: *own, else: {additionalProperties: *grid}}

  datasets: {type: object}  # its keys are declared and checked in src/sparsenmf/analysis/settings/
