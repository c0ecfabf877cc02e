# This applies on top of any --profile, so it holds no resources, cores or executor.
keep-going: true  # a data set that cannot be had holds up only what needs it
rerun-incomplete: true
# Not `code`, which a script's date alone sets off. Each rule has a digest of its code as a param.
rerun-triggers: [mtime, params, input, software-env]
scheduler: greedy  # the default one starts a solver for every decision
